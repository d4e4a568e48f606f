#include "analysis/estimate.h"

#include <math.h>

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

double estimate_critical_t(double degrees_of_freedom, size_t family)
{
    if (degrees_of_freedom < 1)
        return 0;
    return gsl_cdf_tdist_Qinv(ESTIMATE_ALPHA / 2 / (double)(family ? family : 1),
                              degrees_of_freedom);
}

static struct estimate cost_of(double ratio, double error, double freedom, double t)
{
    if (!(ratio > 0) || !isfinite(100 * ratio))
        return (struct estimate){0};
    struct estimate cost = {.defined = true, .value = 100 * (ratio - 1)};
    const double factor = exp(t * error);

    if (!(freedom > 0) || !isfinite(100 * ratio * factor))
        return cost;
    cost.has_interval = true;
    cost.low = 100 * (ratio / factor - 1);
    cost.high = 100 * (ratio * factor - 1);
    cost.error = error;
    cost.freedom = freedom;
    return cost;
}

struct estimate estimate_from_ratio(double ratio, double error, double freedom, size_t family)
{
    return cost_of(ratio, error, freedom, freedom > 0 ? estimate_critical_t(freedom, family) : 0);
}

struct estimate estimate_paired_cost(const double *baseline, const double *variant, size_t rounds,
                                     double t)
{
    const double n = (double)rounds;
    double baseline_sum = 0, variant_sum = 0, squares = 0;

    for (size_t i = 0; i < rounds; i++) {
        baseline_sum += baseline[i];
        variant_sum += variant[i];
    }
    const double ratio = baseline_sum > 0 ? variant_sum / baseline_sum : 0;
    if (!(ratio > 0) || rounds < ESTIMATE_LEAST_ROUNDS)
        return cost_of(ratio, 0, 0, 0);
    /* These differences sum to zero, so their squares give the variance directly. */
    const double per_baseline = n / baseline_sum, per_variant = n / variant_sum;
    for (size_t i = 0; i < rounds; i++) {
        const double difference = variant[i] * per_variant - baseline[i] * per_baseline;

        squares += difference * difference;
    }
    return cost_of(ratio, sqrt(squares / (n - 1) / n), n - 1, t);
}

/* A mean and its standard error. */
struct mean {
    double value, error, freedom;
};

static struct mean mean_of(const double *values, size_t count)
{
    struct mean mean = {.value = gsl_stats_mean(values, 1, count)};

    if (count >= ESTIMATE_LEAST_ROUNDS) {
        mean.error = gsl_stats_sd_m(values, 1, count, mean.value) / sqrt((double)count);
        mean.freedom = (double)count - 1;
    }
    return mean;
}

/* Welch and Satterthwaite's, for the difference of two independent means. */
static double welch_freedom(struct mean a, struct mean b)
{
    const double error = hypot(a.error, b.error), least = fmin(a.freedom, b.freedom);

    if (least == 0 || !(error > 0) || !isfinite(error))
        return least;
    return 1 / (pow(a.error / error, 4) / a.freedom + pow(b.error / error, 4) / b.freedom);
}

struct estimate estimate_cost(const struct sides *sides, size_t family)
{
    if (sides->paired)
        return estimate_paired_cost(sides->baseline, sides->variant, sides->baseline_count,
                                    estimate_critical_t((double)sides->baseline_count - 1, family));
    struct mean a = mean_of(sides->baseline, sides->baseline_count);
    struct mean b = mean_of(sides->variant, sides->variant_count);

    if (!(a.value > 0) || !(b.value > 0))
        return (struct estimate){0};
    a.error /= a.value;
    b.error /= b.value;
    return estimate_from_ratio(b.value / a.value, hypot(a.error, b.error), welch_freedom(a, b),
                               family);
}

struct estimate estimate_difference(const struct sides *sides)
{
    const struct mean a = mean_of(sides->baseline, sides->baseline_count);
    const struct mean b = mean_of(sides->variant, sides->variant_count);
    const double value = b.value - a.value;
    double error = hypot(a.error, b.error);
    const double freedom = sides->paired ? a.freedom : welch_freedom(a, b);

    if (!sides->baseline_count || !sides->variant_count || !isfinite(value))
        return (struct estimate){0};
    if (sides->paired && freedom > 0) {
        double squares = 0;

        for (size_t i = 0; i < sides->baseline_count; i++) {
            const double deviation = sides->variant[i] - sides->baseline[i] - value;

            squares += deviation * deviation;
        }
        error = sqrt(squares / freedom / (freedom + 1));
    }
    const double reach = estimate_critical_t(freedom, 1) * error;
    if (freedom == 0 || !isfinite(fabs(value) + reach))
        return (struct estimate){.defined = true, .value = value};
    return (struct estimate){true, true, value, value - reach, value + reach, error, freedom};
}

struct estimate estimate_mean(const double *values, size_t count, size_t family)
{
    const struct mean mean = mean_of(values, count);
    const double reach = estimate_critical_t(mean.freedom, family) * mean.error;

    return (struct estimate){
        true,       mean.freedom > 0, mean.value, mean.value - reach, mean.value + reach,
        mean.error, mean.freedom};
}

bool estimate_clear_of_zero(const double *values, size_t count)
{
    return estimate_mean(values, count, 1).low > 0;
}
