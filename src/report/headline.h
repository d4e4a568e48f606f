/* What many results come to: the worst, the overall cost, and what is undecided. */
#pragma once

#include "analysis/analysis.h"

/* One variant on one host, over all its workloads but the probes. */
struct total {
    uint32_t host, variant;
    struct overall overall;
};

/* Owns its arrays, and borrows from the analysis. All zeros is a report that needs none. */
struct headline {
    size_t results; /* the primary comparisons that it speaks of */
    size_t verdicts[VERDICT_COUNT];
    /* The highest clear cost; without one, the highest unreplicated; else NULL. */
    const struct comparison *worst;
    /* Whose interval reaches highest, and whose begins highest. As the intervals hold jointly, the
     * highest true cost lies between those two ends. NULL if a result has no interval. */
    const struct comparison *ceiling, *floor;
    VEC(const struct comparison *) undecided; /* those that may cost most come first */
    VEC(struct total) totals;                 /* likewise */
    bool has_probes;
};

void headline_release(struct headline *headline);
