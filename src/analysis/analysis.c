#include "analysis/analysis.h"

#include "base/text.h"

struct criteria analysis_criteria(const struct analysis *analysis, uint32_t host, uint32_t variant)
{
    struct criteria criteria = analysis->options.criteria;

    criteria.unseen = analysis->options.unseen &&
                      analysis->options.unseen[host * analysis->data->variants.count + variant];
    return criteria;
}

uint32_t analysis_series(const struct analysis *analysis, uint32_t case_index, const char *metric)
{
    const struct case_result *result = &analysis->cases[case_index];

    for (size_t i = 0; i < result->series_count; i++) {
        if (text_equal(analysis->data->series.items[result->series[i]].metric.name, metric))
            return result->series[i];
    }
    return NO_SERIES;
}

const struct trial_set *analysis_trial_set(const struct analysis *analysis, uint32_t series,
                                           uint32_t variant)
{
    return series == NO_SERIES ? NULL : trial_sets_find(&analysis->trial_sets, series, variant);
}

const struct comparison *analysis_comparison(const struct analysis *analysis, uint32_t series,
                                             uint32_t variant)
{
    const struct trial_set *trial_set = analysis_trial_set(analysis, series, variant);
    const size_t place =
        trial_set ? analysis->comparison_of_trial_set[trial_set - analysis->trial_sets.items] : 0;

    return place ? &analysis->comparisons.items[place - 1] : NULL;
}
