/* A snapshot, interpreted: which mitigations run, and on what evidence. */
#pragma once

#include "mitigation/catalogue.h"
#include "mitigation/snapshot/snapshot.h"
#include "model/notes.h"

enum exposure { EXPOSURE_UNKNOWN, EXPOSURE_NOT_AFFECTED, EXPOSURE_MITIGATED, EXPOSURE_VULNERABLE };

/* One file under /sys/devices/system/cpu/vulnerabilities. */
struct vulnerability {
    char *name;
    char *raw; /* the kernel's words; empty if the file could not be read */
    enum exposure status;
    bool recognised; /* false: a file that this version of ktoll has not heard of */
};

/* Whether a mitigation runs, and so is paid for. OPT_IN: only for processes that ask. */
enum state { STATE_UNKNOWN, STATE_OFF, STATE_OPT_IN, STATE_ON };

struct finding {
    const struct mitigation *row;
    enum state state;
    /* Apart from `state`: forced PTI is ON and NOT_AFFECTED; a buffer clear without its microcode
     * is ON and VULNERABLE. */
    enum exposure exposure;
    bool inferred;  /* from the command line and configuration; the kernel does not confirm it */
    bool fixed;     /* on this machine its switches would change nothing */
    char *mode;     /* which form of it: "Safe RET", "conditional"; may be empty */
    char *evidence; /* the kernel's words and their source, or why there are none */
};

/* Owns what it holds. All zeros is empty. */
struct machine_state {
    enum arch arch;
    VEC(struct vulnerability) vulnerabilities;
    VEC(struct finding) findings; /* in the catalogue's order; this architecture's rows only */
    struct notes notes;           /* parameters that this kernel ignores, and the like */
};

/* One row alone, which is much cheaper than all of them. */
void finding_read(const struct snapshot *snapshot, const struct mitigation *row,
                  struct finding *out);
/* "on (Safe RET)"; new. */
char *finding_describe(const struct finding *finding);
void finding_release(struct finding *finding);

void state_interpret(const struct snapshot *snapshot, struct machine_state *out);
/* By id or alias; borrowed, or NULL. */
const struct finding *state_find(const struct machine_state *state, const char *id);
/* Adds the ids of the CPU mitigations that are ON, and with `hardening` those of the rest too. */
void state_active(const struct machine_state *state, bool hardening, struct strlist *ids);
void state_release(struct machine_state *state);

/* "on", "off", "opt-in", "unknown" */
const char *state_name(enum state state);
/* "mitigated", "vulnerable", "not_affected", "unknown" */
const char *exposure_name(enum exposure exposure);
