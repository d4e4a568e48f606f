/* Turns between guests are sound only if a paused guest's clocks stand still. */
#pragma once

#include "target/target.h"

/* Pauses an entered, running sibling for a moment, and leaves it running. *why_not is NULL if its
 * monotonic clock stood still, and with `with_tsc` its time-stamp counter too; else a literal. */
bool paused_clocks_check(struct target *sibling, struct link *link, bool with_tsc,
                         const char **why_not, struct error *err);

/* One pause, between two readings of the guest's clocks. */
struct pause_timing {
    double paused_s, unpaused_s; /* by the controller's clock */
    double monotonic_s, tsc_s;   /* how far the guest's clocks moved; 0 for one that is not asked */
};

enum pause_verdict { PAUSE_HIDDEN, PAUSE_TOO_SHORT, PAUSE_SEEN_BY_CLOCK, PAUSE_SEEN_BY_TSC };

enum pause_verdict paused_clocks_judge(const struct pause_timing *timing);
