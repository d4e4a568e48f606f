/* The parts of recipe_verify_machine. */
#pragma once

#include "mitigation/state/state.h"
#include "mitigation/switch/recipe.h"

struct verification {
    const struct recipe *recipe;
    const struct snapshot *seen;
    struct machine_state state;
    struct proofs *proofs;
};

/* That the kernel got every appended word, and followed those whose meaning is known. */
bool verify_parameters(const struct verification *v, struct error *err);
/* That the running kernel is the one that the variant names. */
bool verify_kernel(const struct verification *v, struct error *err);
/* That a configuration from a file can be the running kernel's. */
bool verify_config(const struct verification *v, struct error *err);
/* An initrd or modules that are compared on one kernel have no read-back. */
void verify_boot_files(const struct verification *v);

/* Adds a proof for a finding that is as wanted or unknown; one that is only inferred is unverified.
 */
void prove_finding(const struct verification *v, const struct finding *finding, const char *wanted,
                   const char *via, const char *action);
/* Fails with the evidence and the likely reasons. `cause` is what asked for it: "pti=on". */
bool refute_finding(const struct verification *v, const struct finding *finding, enum state wanted,
                    const char *cause, struct error *err);
