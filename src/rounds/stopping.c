#include "rounds/stopping.h"

#include <math.h>

#include <gsl/gsl_statistics_double.h>

#include "analysis/estimate.h"
#include "model/dataset.h"

static uint32_t observations_in(const struct stopping *stopping, uint32_t rounds)
{
    return stopping->layouts && stopping->layouts < rounds ? stopping->layouts : rounds;
}

/* Every layout gets its round. */
static uint32_t at_least(const struct stopping *stopping, uint32_t rounds)
{
    return stopping->layouts > rounds ? stopping->layouts : rounds;
}

double *stopping_observations(const struct stopping *stopping, const double *by_round,
                              uint32_t rounds, uint32_t *count)
{
    const uint32_t groups = observations_in(stopping, rounds);
    double *means = mem_new(groups, sizeof *means);

    for (uint32_t round = 1; round <= rounds; round++) {
        const uint32_t group = layout_of_round(round, groups),
                       members = (rounds - group - 1) / groups + 1;

        means[group] += by_round[round - 1] / members;
    }
    *count = groups;
    return means;
}

/* With one variant there is no cost, and the interval is that of its mean. */
static double half_width_pct(const double *baseline, const double *variant, uint32_t count,
                             double t)
{
    if (baseline == variant)
        return 100 * t * gsl_stats_sd(baseline, 1, count) / sqrt(count) /
               gsl_stats_mean(baseline, 1, count);
    const struct estimate cost = estimate_paired_cost(baseline, variant, count, t);
    return cost.has_interval ? (cost.high - cost.low) / 2 : INFINITY;
}

static double width_of(const struct stopping *stopping, const double *baseline,
                       const double *variant, uint32_t rounds, double t)
{
    if (!stopping->layouts)
        return half_width_pct(baseline, variant, rounds, t);
    uint32_t count;
    SCOPED(mem_free) double *a = stopping_observations(stopping, baseline, rounds, &count);
    SCOPED(mem_free) double *b = stopping_observations(stopping, variant, rounds, &count);
    return half_width_pct(a, baseline == variant ? a : b, count, t);
}

/* Stops looking at the first that exceeds `enough`. */
static double widest(const struct stopping *stopping, const struct round_means *means,
                     uint32_t rounds, double enough)
{
    const double t = estimate_critical_t(observations_in(stopping, rounds) - 1, stopping->family);
    double most = 0;

    for (size_t i = 0; i < means->cases && most <= enough; i++) {
        for (size_t variant = 0; variant < means->variants; variant++) {
            if (variant != stopping->baseline || means->variants == 1)
                most = fmax(most, width_of(stopping, round_means_of(means, i, stopping->baseline),
                                           round_means_of(means, i, variant), rounds, t));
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

        if (++stopping->checked >= at_least(stopping, STOPPING_FIRST_CHECK) &&
            widest(stopping, means, stopping->checked, wanted) <= wanted)
            stopping->met_at = stopping->checked;
    }
    /* The extra rounds undo most of the luck that it took to meet the precision first. */
    if (stopping_last_round(stopping) && rounds >= stopping_last_round(stopping))
        return stopping->rounds ? STOP_ROUNDS : STOP_PRECISION;
    if (stopping->most_rounds && rounds >= stopping->most_rounds)
        return STOP_ROUNDS;
    if (stopping->budget_s > 0 && rounds >= at_least(stopping, ESTIMATE_LEAST_ROUNDS) &&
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
        total_s =
            fmin(total_s, fmax(budget_s, at_least(stopping, ESTIMATE_LEAST_ROUNDS) * round_s));
    return isfinite(total_s) ? fmax(total_s - means->seconds, 0) : -1;
}

const char *stop_name(enum stop stop)
{
    static const char *const names[] = {
        [STOP_ROUNDS] = "rounds", [STOP_PRECISION] = "precision", [STOP_BUDGET] = "budget"};

    return names[stop];
}
