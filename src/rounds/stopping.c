#include "rounds/stopping.h"

#include <math.h>

#include <gsl/gsl_statistics_double.h>

#include "analysis/estimate.h"

/* With one variant there is no cost, and the interval is that of its mean. */
static double half_width_pct(const struct round_means *means, size_t case_index, size_t base,
                             size_t variant, uint32_t rounds, double t)
{
    const double *baseline = round_means_of(means, case_index, base);

    if (means->variants == 1)
        return 100 * t * gsl_stats_sd(baseline, 1, rounds) / sqrt(rounds) /
               gsl_stats_mean(baseline, 1, rounds);
    const struct estimate cost =
        estimate_paired_cost(baseline, round_means_of(means, case_index, variant), rounds, t);
    return cost.has_interval ? (cost.high - cost.low) / 2 : INFINITY;
}

/* Stops looking at the first that exceeds `enough`. */
static double widest(const struct stopping *stopping, const struct round_means *means,
                     uint32_t rounds, double enough)
{
    const double t = estimate_critical_t(rounds - 1, stopping->family);
    double most = 0;

    for (size_t i = 0; i < means->cases && most <= enough; i++) {
        for (size_t variant = 0; variant < means->variants; variant++) {
            if (variant != stopping->baseline || means->variants == 1)
                most = fmax(most, half_width_pct(means, i, stopping->baseline, variant, rounds, t));
        }
    }
    return most;
}

uint32_t stopping_last_round(const struct stopping *stopping)
{
    return stopping->met_at ? stopping->met_at + STOPPING_EXTRA_ROUNDS : stopping->rounds;
}

enum stop stopping_decide(struct stopping *stopping, const struct round_means *means)
{
    const uint32_t rounds = round_means_rounds(means);

    if (means->visits != 2 * means->variants * rounds)
        return STOP_NOT_YET;
    while (!stopping->rounds && !stopping->met_at && stopping->checked < rounds) {
        const double wanted = stopping->precision_pct;

        if (++stopping->checked >= STOPPING_FIRST_CHECK &&
            widest(stopping, means, stopping->checked, wanted) <= wanted)
            stopping->met_at = stopping->checked;
    }
    /* The extra rounds undo most of the luck that it took to meet the precision first. */
    if (stopping_last_round(stopping) && rounds >= stopping_last_round(stopping))
        return stopping->rounds ? STOP_ROUNDS : STOP_PRECISION;
    if (stopping->most_rounds && rounds >= stopping->most_rounds)
        return STOP_ROUNDS;
    if (stopping->budget_s > 0 && rounds >= ESTIMATE_LEAST_ROUNDS &&
        means->seconds + means->seconds / rounds > stopping->budget_s)
        return STOP_BUDGET;
    return STOP_NOT_YET;
}

double stopping_widest_pct(const struct stopping *stopping, const struct round_means *means)
{
    const uint32_t rounds = round_means_rounds(means);
    const double most =
        rounds < ESTIMATE_LEAST_ROUNDS ? 0 : widest(stopping, means, rounds, INFINITY);

    return isfinite(most) ? most : 0;
}

double stopping_seconds_left(const struct stopping *stopping, const struct round_means *means)
{
    const double budget_s = stopping->budget_s;
    const uint32_t last_round = stopping_last_round(stopping);

    if (means->visits == 0)
        return budget_s > 0 ? budget_s : -1;
    const double round_s = means->seconds / means->visits * 2 * (double)means->variants;
    double total_s = last_round ? last_round * round_s : INFINITY;
    if (budget_s > 0)
        total_s = fmin(total_s, fmax(budget_s, ESTIMATE_LEAST_ROUNDS * round_s));
    return isfinite(total_s) ? fmax(total_s - means->seconds, 0) : -1;
}

const char *stop_name(enum stop stop)
{
    static const char *const names[] = {
        [STOP_ROUNDS] = "rounds", [STOP_PRECISION] = "precision", [STOP_BUDGET] = "budget"};

    return names[stop];
}
