#include "analysis/drift.h"

#include <gsl/gsl_fit.h>
#include <math.h>

enum {
    STRICTER = 5, /* than ESTIMATE_ALPHA: one steady run in 100 gets a warning */
};

/* Noise seldom makes a large change, so that needs less evidence. */
static const double least_ratio = 1.1, large_ratio = 1.5;

bool drift_find(const struct analysis *analysis, uint32_t case_index, double *change_pct)
{
    const uint32_t series = analysis->cases[case_index].primary;
    const struct trial_set *baseline =
        analysis_trial_set(analysis, series, analysis->options.baseline);

    if (!analysis->data->paired || !baseline || baseline->burdens.count < ESTIMATE_LEAST_ROUNDS ||
        baseline->burdens.rounds[0] == 0)
        return false;

    const struct trial_sets *sets = &analysis->trial_sets;
    const size_t count = baseline->burdens.count;
    SCOPED(mem_free) double *rounds = mem_new(count, sizeof *rounds);
    SCOPED(mem_free) double *sums = mem_new(count, sizeof *sums);
    for (size_t i = 0; i < count; i++)
        rounds[i] = baseline->burdens.rounds[i] - baseline->burdens.rounds[0];
    for (size_t s = sets->starts[series]; s < sets->starts[series + 1]; s++) {
        const struct replicates *burdens = &sets->items[s].burdens;

        if (!replicates_align(burdens, &baseline->burdens))
            continue;
        for (size_t i = 0; i < count; i++)
            sums[i] += burdens->values[i];
    }

    double start, slope, start_variance, covariance, slope_variance, residue;
    gsl_fit_linear(rounds, 1, sums, 1, count, &start, &slope, &start_variance, &covariance,
                   &slope_variance, &residue);
    const double end = start + slope * rounds[count - 1];
    /* Steep growth can take the line through zero; the rounds themselves then give the size. */
    const double ratio = start > 0 && end > 0 ? end / start : sums[count - 1] / sums[0];
    const double size = fmax(ratio, 1 / ratio);
    const size_t family = analysis->data->cases.count * (size > large_ratio ? 1 : STRICTER);

    *change_pct = 100 * (ratio - 1);
    return ratio > 0 && isfinite(size) && size > least_ratio &&
           fabs(slope) > estimate_critical_t((double)count - 2, family) * sqrt(slope_variance);
}
