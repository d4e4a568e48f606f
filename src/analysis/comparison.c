#include "analysis/comparison.h"

#include <math.h>

/* For a metric that can be zero, and so is never turned over. */
static struct estimate cost_if_clear_of_zero(const struct sides *sides, enum better better,
                                             size_t family)
{
    const struct sides turned = {sides->variant, sides->baseline, sides->variant_count,
                                 sides->baseline_count, sides->paired};

    if (!estimate_clear_of_zero(sides->baseline, sides->baseline_count) ||
        !estimate_clear_of_zero(sides->variant, sides->variant_count))
        return (struct estimate){0};
    return estimate_cost(better == BETTER_HIGHER ? &turned : sides, family);
}

static struct estimate cost_of_burdens(const struct trial_set *baseline,
                                       const struct trial_set *variant, bool paired, size_t family)
{
    SCOPED(matching_release)
    struct matching burdens = replicates_match(&baseline->burdens, &variant->burdens, paired);

    return estimate_cost(&burdens.sides, family);
}

/* Without a percentage the threshold has no meaning, so only two exact zeros are negligible. */
static struct judgement judge_difference(const struct comparison *comparison,
                                         const struct metric *metric,
                                         const struct criteria *criteria)
{
    const struct estimate *difference = &comparison->difference;
    const int sign = (difference->low > 0) - (difference->high < 0);
    const struct summary *baseline = &comparison->baseline->stats;
    struct judgement out = {.direction = metric->better == BETTER_HIGHER ? -sign : sign};

    if (!difference->has_interval)
        return out;
    if (out.direction) {
        out.verdict = out.direction > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
    } else if (metric->can_be_zero && !criteria->unseen && !comparison->primary &&
               baseline->max == 0 && difference->low == 0 && difference->high == 0) {
        out.verdict = VERDICT_NEGLIGIBLE;
    } else {
        out.verdict = VERDICT_INCONCLUSIVE;
        out.doubt = DOUBT_ZERO;
    }
    return out;
}

static bool means_mislead(const struct comparison *comparison)
{
    const struct estimate *cost = &comparison->judgement.cost;
    const double of_means =
        100 * (comparison->baseline->stats.mean / comparison->variant->stats.mean - 1);

    return cost->defined && fabs(of_means - cost->value) > fmax(0.3, fabs(cost->value) / 20);
}

static struct estimate difference_of(const struct sides *sides, double least_reach)
{
    struct estimate difference = estimate_difference(sides);

    if (difference.has_interval) {
        difference.low = fmin(difference.low, difference.value - least_reach);
        difference.high = fmax(difference.high, difference.value + least_reach);
    }
    return difference;
}

struct comparison comparison_make(const struct dataset *data, const struct trial_set *baseline,
                                  const struct trial_set *variant, bool primary,
                                  struct criteria criteria)
{
    const struct metric *metric = &data->series.items[baseline->series].metric;
    SCOPED(matching_release)
    struct matching means = replicates_match(&baseline->means, &variant->means, data->paired);
    const struct sides *sides = &means.sides;
    struct comparison out = {
        .baseline = baseline,
        .variant = variant,
        .primary = primary,
        .paired = sides->paired,
        .rounds = sides->baseline_count < sides->variant_count ? sides->baseline_count
                                                               : sides->variant_count,
        .unmatched = means.unmatched,
        .difference =
            difference_of(sides, fabs(baseline->stats.mean) * metric->resolution_pct / 100),
        .change_pct = summary_change_pct(&baseline->stats, &variant->stats),
    };

    criteria.rounds = out.rounds;
    criteria.resolution_pct = metric->resolution_pct;
    if (!primary) {
        criteria.family = 1;
        criteria.has_limit = false;
    }
    if (trial_set_has_too_few(baseline) || trial_set_has_too_few(variant)) {
        out.difference.has_interval = false;
        out.judgement = verdict_judge(
            estimate_from_ratio(variant->stats.mean / baseline->stats.mean, 0, 0, 1), &criteria);
        return out;
    }
    const struct estimate cost =
        metric->can_be_zero ? cost_if_clear_of_zero(sides, metric->better, criteria.family)
                            : cost_of_burdens(baseline, variant, data->paired, criteria.family);
    out.judgement =
        cost.defined ? verdict_judge(cost, &criteria) : judge_difference(&out, metric, &criteria);
    out.means_mislead = metric->better == BETTER_HIGHER && means_mislead(&out);
    return out;
}
