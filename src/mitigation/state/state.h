/* A snapshot, interpreted: which mitigations run, and on what evidence. */
#pragma once

#include "mitigation/snapshot/snapshot.h"
#include "mitigation/state/finding.h"

/* One file under /sys/devices/system/cpu/vulnerabilities. */
struct vulnerability {
    char *name;
    char *raw; /* the kernel's words; empty if the file could not be read */
    enum exposure status;
    bool recognised; /* false: a file that this version of ktoll has not heard of */
};

/* Owns what it holds. All zeros is empty. */
struct machine_state {
    enum arch arch;
    VEC(struct vulnerability) vulnerabilities;
    VEC(struct finding) findings; /* in the catalogue's order; this architecture's rows only */
};

bool vulnerability_is_recognised(const char *name);

/* One row alone, which is much cheaper than all of them. */
void finding_read(const struct snapshot *snapshot, const struct mitigation *row,
                  struct finding *out);

void state_interpret(const struct snapshot *snapshot, struct machine_state *out);
/* By id or alias; borrowed, or NULL. */
const struct finding *state_find(const struct machine_state *state, const char *id);
/* Adds the ids of the CPU mitigations that are ON, and with `hardening` those of the rest too. */
void state_active(const struct machine_state *state, bool hardening, struct strlist *ids);
void state_release(struct machine_state *state);
