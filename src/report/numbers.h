/* Numbers as people read them: plain ASCII, and "-" for one that does not exist. */
#pragma once

#include "analysis/verdict.h"
#include "analysis/why.h"
#include "base/memory.h"

/* Short text, passed by value; `say_x(...).text` holds to the end of its expression. */
struct snippet {
    char text[112];
};

PRINTF_LIKE(1, 2) struct snippet say(const char *fmt, ...);

/* With at least that many significant digits. */
struct snippet say_number(double value, int digits);
/* "+5.3" */
struct snippet say_signed(double value, int decimals);
/* "+5.3%" */
struct snippet say_percent(double value, int decimals);
struct snippet say_cost(const struct judgement *judgement);
/* "+4.1% to +6.5%"; empty if there is none. */
struct snippet say_interval(const struct judgement *judgement);
/* "+5.3% (+4.1% to +6.5%)" */
struct snippet say_cost_and_interval(const struct judgement *judgement);
/* The variant's burden over the baseline's: "1.05". */
struct snippet say_ratio(const struct judgement *judgement);

/* A unit of a handy size: the metric's own, or ms for s and MiB for B. */
struct scale {
    double factor;    /* from the metric's own unit */
    const char *unit; /* static, or borrowed from the metric */
    int decimals;     /* for a change */
};

struct scale scale_for(const char *unit, double magnitude);
/* For changes that are shown together: their intervals decide the digits. */
struct scale scale_for_changes(const char *unit, const struct estimate *const *changes,
                               size_t count);
/* With as many more decimals as it takes for a clear change to look clear. */
struct scale scale_showing_sign(struct scale scale, const struct estimate *change);
struct scale scale_for_split(const struct cpu_breakdown *split);
/* Whether scale_for can choose another unit. */
bool unit_scales(const char *unit);

/* "1.021 s" */
struct snippet say_value(double value, struct scale scale);
/* "1.002 s to 1.040 s"; empty if there is none. */
struct snippet say_level_interval(const struct estimate *level, struct scale scale);
/* "+52 ms" */
struct snippet say_change(const struct estimate *change, struct scale scale);
/* "+41 to +63 ms"; empty if there is none. */
struct snippet say_change_interval(const struct estimate *change, struct scale scale);
/* "+52 ms +/- 11" */
struct snippet say_change_and_reach(const struct estimate *change, struct scale scale,
                                    const char *plus_minus);

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}
