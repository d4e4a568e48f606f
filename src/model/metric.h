/* What was measured, and one trial's values. */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

enum better { BETTER_LOWER, BETTER_HIGHER };

/* Before a name: what whole trials gave for a metric that turns measure. A results file keeps
 * these values, and no report shows them. */
#define METRIC_ASIDE "aside:"
/* Before a function's name: its part of a profile. */
#define METRIC_FUNCTION "function:"
/* Before a time in seconds: how many requests took about that long. See model/histogram.h. */
#define METRIC_BUCKET "bucket:"

/* Strings are borrowed, except inside a list or a dataset, which copy them. */
struct metric {
    const char *name; /* "wall", "tps" */
    const char *unit; /* "s", "1/s", "B", "%"; empty for a plain count */
    enum better better;
    bool primary;          /* exactly one for each case */
    bool can_be_zero;      /* compared by paired differences, not by a ratio */
    double resolution_pct; /* the source cannot tell finer changes apart; 0 if it can */
};

struct reading {
    struct metric metric;
    double value;
};

/* Owns its strings. All zeros is empty. */
struct readings {
    VEC_FIELDS(struct reading);
};

/* Time per unit of work, or its like: a rate is turned over, so that more is always worse. */
static inline double metric_burden(const struct metric *metric, double value)
{
    return metric->better == BETTER_HIGHER ? 1 / value : value;
}

struct metric metric_copy(const struct metric *metric);
/* Of a copy. */
void metric_release(struct metric *metric);

/* Replaces a reading of the same name. */
void readings_add(struct readings *readings, const struct metric *metric, double value);
void readings_remove(struct readings *readings, const char *name);
/* Borrowed, or NULL. */
const struct reading *readings_find(const struct readings *readings, const char *name);
const struct reading *readings_primary(const struct readings *readings);
/* Makes `name` the only primary one; false, with nothing changed, if it is not there. */
bool readings_set_primary(struct readings *readings, const char *name);
void readings_release(struct readings *readings);
