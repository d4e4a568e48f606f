/* What is known of one mitigation on one machine. */
#pragma once

#include "mitigation/catalogue.h"

enum exposure { EXPOSURE_UNKNOWN, EXPOSURE_NOT_AFFECTED, EXPOSURE_MITIGATED, EXPOSURE_VULNERABLE };

/* Whether a mitigation runs, and so is paid for. OPT_IN: only for processes that ask. */
enum state { STATE_UNKNOWN, STATE_OFF, STATE_OPT_IN, STATE_ON };

struct finding {
    const struct mitigation *row;
    enum state state;
    /* Apart from `state`: forced PTI is ON and NOT_AFFECTED; a buffer clear without its microcode
     * is ON and VULNERABLE. */
    enum exposure exposure;
    bool inferred; /* from the command line and configuration; the kernel does not confirm it */
    bool fixed;    /* on this machine its switches would change nothing */
    /* It is off though the kernel chose it: it has nothing to do here, or `covered_by` (an id, or
     * NULL) does its work. */
    bool idle;
    const char *covered_by;
    char *mode;     /* which form of it: "Safe RET", "conditional"; may be empty */
    char *evidence; /* the kernel's words and their source, or why there are none */
};

/* "on (Safe RET)"; new. */
char *finding_describe(const struct finding *finding);
void finding_release(struct finding *finding);

/* "on", "off", "opt-in", "unknown" */
const char *state_name(enum state state);
/* "mitigated", "vulnerable", "not_affected", "unknown" */
const char *exposure_name(enum exposure exposure);
