/* A cost and its interval, from one value per round and variant. Values are burdens (see
 * metric_burden), so a positive cost is always worse. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* An experiment's primary intervals hold jointly at 1 - ESTIMATE_ALPHA. */
#define ESTIMATE_ALPHA 0.05

enum { ESTIMATE_LEAST_ROUNDS = 3 };

struct estimate {
    bool defined; /* false where a mean is zero, or there is no data */
    bool has_interval;
    double value, low, high;
    double error;   /* standard error behind the interval; for a cost, of the ratio's logarithm */
    double freedom; /* its degrees of freedom */
};

/* Student's t for a two-sided interval, one of `family` that must hold together (Bonferroni). */
double estimate_critical_t(double degrees_of_freedom, size_t family);

/* B/A - 1 in percent. `t` is for rounds - 1 degrees of freedom. */
struct estimate estimate_paired_cost(const double *baseline, const double *variant, size_t rounds,
                                     double t);

/* One value for each replicate of two variants; borrowed. Paired sides are equally long. */
struct sides {
    const double *baseline, *variant;
    size_t baseline_count, variant_count;
    bool paired; /* else the variances are unpaired, with Welch's degrees of freedom */
};

/* B/A - 1 in percent. */
struct estimate estimate_cost(const struct sides *sides, size_t family);
/* B - A in the values' own unit, at 1 - ESTIMATE_ALPHA by itself. */
struct estimate estimate_difference(const struct sides *sides);
/* A cost from its ratio and that ratio's `error` and `freedom`; no interval if `freedom` is 0. */
struct estimate estimate_from_ratio(double ratio, double error, double freedom, size_t family);
/* The mean itself. */
struct estimate estimate_mean(const double *values, size_t count, size_t family);
/* Whether the mean's own interval lies above zero; with too few values for one, the mean itself. */
bool estimate_clear_of_zero(const double *values, size_t count);

/* 0 where there is no interval. */
static inline double estimate_half_width(const struct estimate *estimate)
{
    return estimate->has_interval ? (estimate->high - estimate->low) / 2 : 0;
}
