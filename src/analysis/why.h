/* Where a variant's extra time went, from what was measured and no further. */
#pragma once

#include "analysis/analysis.h"

/* The names of the metrics that split one process tree's CPU time. */
struct cpu_account {
    const char *owner; /* "server", "client", or empty for the workload itself */
    const char *user, *sys;
};

enum { CPU_ACCOUNT_COUNT = 3, EVENT_KIND_COUNT = 3 };

extern const struct cpu_account cpu_accounts[CPU_ACCOUNT_COUNT];
/* The metrics that count events, each per unit of work. */
extern const char *const event_kinds[EVENT_KIND_COUNT];

enum cpu_share {
    SHARE_UNKNOWN,
    SHARE_NEITHER,
    SHARE_USER,
    SHARE_SYSTEM,
    SHARE_BOTH,
    SHARE_MOSTLY_USER,
    SHARE_MOSTLY_SYSTEM, /* both, and one interval lies above the other */
};

/* Borrows from the analysis. */
struct cpu_breakdown {
    const struct comparison *user, *sys;
    const struct comparison *wall; /* may be NULL */
    struct estimate waiting;       /* change in wall less CPU time; defined only for serial work */
    enum cpu_share share;          /* whose interval lies above zero */
};

/* False if that account was not measured on both sides. */
bool why_split(const struct analysis *analysis, uint32_t case_index, uint32_t variant,
               const struct cpu_account *account, struct cpu_breakdown *out);

struct event_rate {
    double per_unit;       /* of work */
    double per_cpu_second; /* NAN where no CPU time was seen */
};

/* False if that event was not counted under that variant. */
bool why_rate(const struct analysis *analysis, uint32_t case_index, uint32_t variant,
              const char *event, struct event_rate *out);

/* Whether it is a hardware counter, such as "cycles_user". */
bool why_is_counter(const char *metric);
