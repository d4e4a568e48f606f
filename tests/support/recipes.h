/* Two variants, planned on a made-up machine, for the tests of recipes. */
#pragma once

#include "mitigation/switch/recipe.h"
#include "support/machines.h"

enum { VIA_ALL = VIA_PROCESS | VIA_KNOB | VIA_BOOT };

/* Owns all of it. Set `machine`, and plan once. */
struct pair {
    struct snapshot machine;
    struct variant_goal goals[2];
    struct recipe recipes[2];
    struct notes notes;
    struct proofs proofs;
    struct error err;
};

/* A variant is words: "pti=on" sets, "?pti=on" expects, "+nopti" appends, "@NAME=VALUE" is a knob,
 * "%initrd=FILE" an extra and "^IMAGE" the kernel. */
bool pair_plan(struct pair *pair, unsigned offered, const char *first, const char *second);
/* Puts the second variant's parameters on the machine's command line, and verifies it. */
bool pair_boot(struct pair *pair);
/* "verified: EVIDENCE", "unverified: EVIDENCE" or "no proof"; good until the next call. */
const char *pair_proof(const struct pair *pair, const char *subject);
void pair_release(struct pair *pair);
