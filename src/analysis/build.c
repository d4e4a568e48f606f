/* Fills in an analysis: primary metrics, comparisons, gaps, then the case sets. */
#include <stdlib.h>

#include "analysis/case_set.h"

static size_t variants_with(const struct analysis *analysis, uint32_t series)
{
    return analysis->trial_sets.starts[series + 1] - analysis->trial_sets.starts[series];
}

static size_t comparisons_of(const struct analysis *analysis, uint32_t series)
{
    if (!trial_sets_find(&analysis->trial_sets, series, analysis->options.baseline))
        return 0;
    return variants_with(analysis, series) - 1;
}

bool analysis_is_compared(const struct analysis *analysis, uint32_t series)
{
    return comparisons_of(analysis, series) > 0;
}

/* The first that is marked; else the first that can be compared; else the first. */
static uint32_t choose_primary(const struct analysis *analysis, const struct case_result *result)
{
    uint32_t chosen = NO_SERIES;
    int best = 0;

    for (size_t i = 0; i < result->series_count; i++) {
        const uint32_t series = result->series[i];
        const int merit = !variants_with(analysis, series)                      ? 0
                          : analysis->data->series.items[series].metric.primary ? 3
                          : comparisons_of(analysis, series)                    ? 2
                                                                                : 1;

        if (merit > best) {
            best = merit;
            chosen = series;
        }
    }
    return chosen;
}

static void compare_series(struct analysis *analysis, uint32_t series, bool primary)
{
    const struct dataset *data = analysis->data;
    const struct trial_sets *trial_sets = &analysis->trial_sets;
    const struct trial_set *baseline =
        trial_sets_find(trial_sets, series, analysis->options.baseline);
    const uint32_t host = data->cases.items[data->series.items[series].case_index].host;

    for (size_t i = trial_sets->starts[series]; baseline && i < trial_sets->starts[series + 1];
         i++) {
        const struct trial_set *variant = &trial_sets->items[i];

        if (variant == baseline)
            continue;
        const struct comparison made = comparison_make(
            data, baseline, variant, primary, analysis_criteria(analysis, host, variant->variant));
        analysis->comparison_of_trial_set[i] = analysis->comparisons.count + 1;
        *VEC_ADD(&analysis->comparisons) = made;
    }
}

static void compare_case(struct analysis *analysis, struct case_result *result)
{
    result->first_comparison = analysis->comparisons.count;
    if (result->primary == NO_SERIES)
        return;
    compare_series(analysis, result->primary, true);
    result->primary_count = analysis->comparisons.count - result->first_comparison;
    for (size_t i = 0; i < result->series_count; i++) {
        if (result->series[i] != result->primary)
            compare_series(analysis, result->series[i], false);
    }
    result->comparison_count = analysis->comparisons.count - result->first_comparison;
}

/* Hosts may each have variants of their own: only those that ran on a host are missed there. */
static void find_gaps(struct analysis *analysis)
{
    const struct dataset *data = analysis->data;
    const size_t variants = data->variants.count;
    SCOPED(mem_free) bool *ran = mem_new(data->hosts.count * variants, sizeof *ran);

    for (size_t i = 0; i < analysis->trial_sets.count; i++) {
        const struct trial_set *trial_set = &analysis->trial_sets.items[i];
        const uint32_t case_index = data->series.items[trial_set->series].case_index;

        ran[data->cases.items[case_index].host * variants + trial_set->variant] = true;
    }
    for (uint32_t index = 0; variants > 1 && index < data->cases.count; index++) {
        const uint32_t primary = analysis->cases[index].primary;
        const bool *on_host = ran + data->cases.items[index].host * variants;

        if (primary == NO_SERIES)
            continue;
        const bool alone = variants_with(analysis, primary) == 1;
        bool found = false;
        for (uint32_t variant = 0; variant < variants; variant++) {
            if ((on_host[variant] || variant == analysis->options.baseline) &&
                !trial_sets_find(&analysis->trial_sets, primary, variant)) {
                *VEC_ADD(&analysis->gaps) = (struct gap){index, variant};
                found = true;
            }
        }
        if (alone && !found)
            *VEC_ADD(&analysis->gaps) = (struct gap){index, analysis->options.baseline ? 0 : 1};
    }
}

void analysis_build(const struct dataset *data, const struct analysis_options *options,
                    struct analysis *out)
{
    *out = (struct analysis){.data = data, .options = *options};
    trial_sets_build(data, &out->trial_sets);
    out->comparison_of_trial_set =
        mem_new(out->trial_sets.count, sizeof *out->comparison_of_trial_set);
    out->series_by_case = BUCKETS_OF(&data->series, case_index, data->cases.count, NULL);
    out->cases = mem_new(data->cases.count, sizeof *out->cases);
    out->options.criteria.family = 0;
    for (size_t i = 0; i < data->cases.count; i++) {
        const uint32_t *starts = out->series_by_case.starts;
        struct case_result *result = &out->cases[i];

        result->series = out->series_by_case.order + starts[i];
        result->series_count = starts[i + 1] - starts[i];
        result->primary = choose_primary(out, result);
        if (result->primary != NO_SERIES)
            out->options.criteria.family += comparisons_of(out, result->primary);
    }
    for (size_t i = 0; i < data->cases.count; i++)
        compare_case(out, &out->cases[i]);
    find_gaps(out);
    case_sets_form(out);
    case_sets_sum_up(out);
}

void analysis_release(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->case_sets.count; i++) {
        free(analysis->case_sets.items[i].cases.items);
        free(analysis->case_sets.items[i].panels.items);
        free(analysis->case_sets.items[i].outcomes.items);
        strmap_release(&analysis->case_sets.items[i].fixed);
    }
    free(analysis->case_sets.items);
    free(analysis->gaps.items);
    free(analysis->comparisons.items);
    free(analysis->comparison_of_trial_set);
    free(analysis->cases);
    buckets_release(&analysis->series_by_case);
    trial_sets_release(&analysis->trial_sets);
    *analysis = (struct analysis){0};
}
