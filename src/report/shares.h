/* What `ktoll attribute` adds to a report: each case's cost, shared out among mitigations. */
#pragma once

#include "analysis/analysis.h"

/* The mitigations behind one share, on one host. */
struct share_view {
    char *name; /* "mds+taa" */
    struct strlist ids;
    struct strlist switches; /* that remove it, word for word */
    struct strlist gives_up; /* ids that are then off: its own, and any that went with them */
    bool unseen;             /* a count of instructions misses much of its cost */
};

struct host_shares {
    VEC_FIELDS(struct share_view);
};

/* A figure that no variant measured has an undefined cost. */
struct share_figures {
    struct judgement alone, removed;
};

struct case_shares {
    uint32_t case_index;
    const struct host_shares *shares; /* borrowed */
    size_t rounds;
    struct judgement total, interaction;
    struct share_figures *figures; /* one for each share */
};

/* Owns what it holds. All zeros is a report of some other command. */
struct shares {
    bool present;
    VEC(struct host_shares) hosts;
    VEC(struct case_shares) cases; /* ascending */
};
