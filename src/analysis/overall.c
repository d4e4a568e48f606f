/* What a variant costs over a whole sweep, and over several. */
#include <math.h>
#include <stdlib.h>

#include "analysis/case_set.h"
#include "base/text.h"

struct member {
    const struct comparison *comparison;
    double weight; /* those of a case set add up to 1 */
};

struct chosen {
    VEC_FIELDS(struct member);
    size_t case_sets;
};

static const struct metric *metric_of(const struct analysis *analysis, const struct comparison *one)
{
    return &analysis->data->series.items[one->baseline->series].metric;
}

/* Adds one case's logarithms to `sums`; false if its rounds are not those of the `first` case. */
static bool add_logarithms(const struct trial_set *first, const struct trial_set *trial_set,
                           double weight, double *sums)
{
    if (!replicates_align(&first->burdens, &trial_set->burdens) || !trial_set->burdens.rounds[0])
        return false;
    for (size_t i = 0; i < trial_set->burdens.count; i++) {
        if (!(trial_set->burdens.values[i] > 0))
            return false;
        sums[i] += weight * log(trial_set->burdens.values[i]);
    }
    return true;
}

/* From each round's geometric mean; not defined unless all the cases ran in the same rounds. */
static struct estimate cost_by_round(const struct analysis *analysis, const struct chosen *chosen,
                                     size_t family)
{
    const struct comparison *first = chosen->items[0].comparison;
    struct replicates baseline = first->baseline->burdens, variant = first->variant->burdens;
    const size_t total = baseline.count + variant.count;
    SCOPED(mem_free) double *means = mem_new(total, sizeof *means);

    for (size_t i = 0; i < chosen->count; i++) {
        const struct member *one = &chosen->items[i];

        if (!add_logarithms(first->baseline, one->comparison->baseline, one->weight, means) ||
            !add_logarithms(first->variant, one->comparison->variant, one->weight,
                            means + baseline.count))
            return (struct estimate){0};
    }
    for (size_t i = 0; i < total; i++)
        means[i] = exp(means[i] / (double)chosen->case_sets);
    baseline.values = means;
    variant.values = means + baseline.count;
    SCOPED(matching_release)
    struct matching matched = replicates_match(&baseline, &variant, analysis->data->paired);
    return estimate_cost(&matched.sides, family);
}

/* The geometric mean of the cases' ratios. Cases that shared a boot err together, so their errors
 * are averaged and not reduced: that holds however they are correlated. */
static struct estimate cost_by_case(const struct chosen *chosen, size_t family)
{
    double logarithm = 0, error = 0, freedom = INFINITY;

    for (size_t i = 0; i < chosen->count; i++) {
        const struct estimate *cost = &chosen->items[i].comparison->judgement.cost;
        const double share = chosen->items[i].weight / (double)chosen->case_sets;

        logarithm += log1p(cost->value / 100) * share;
        error += cost->error * share;
        freedom = fmin(freedom, cost->freedom);
    }
    return estimate_from_ratio(exp(logarithm), error, freedom, family);
}

/* Adds the set's cases that have a cost, and says whether there are any. */
static bool choose(const struct analysis *analysis, const struct case_set *set, uint32_t variant,
                   struct chosen *chosen)
{
    const size_t first = chosen->count;

    for (size_t i = 0; i < set->cases.count; i++) {
        const struct comparison *one =
            analysis_comparison(analysis, analysis->cases[set->cases.items[i]].primary, variant);

        if (one && one->judgement.cost.defined)
            VEC_ADD(chosen)->comparison = one;
    }
    for (size_t i = first; i < chosen->count; i++)
        chosen->items[i].weight = 1 / (double)(chosen->count - first);
    chosen->case_sets += chosen->count > first;
    return chosen->count > first;
}

/* False if they have no mean. */
static bool judge(const struct analysis *analysis, const struct chosen *chosen,
                  struct criteria criteria, size_t family, struct judgement *out)
{
    if (chosen->count < 2)
        return false;
    criteria.family = family;
    criteria.rounds = SIZE_MAX;
    for (size_t i = 0; i < chosen->count; i++) {
        const struct comparison *one = chosen->items[i].comparison;

        criteria.rounds = one->rounds < criteria.rounds ? one->rounds : criteria.rounds;
        criteria.resolution_pct =
            fmax(criteria.resolution_pct, metric_of(analysis, one)->resolution_pct);
    }
    struct estimate cost = cost_by_round(analysis, chosen, family);
    if (!cost.defined)
        cost = cost_by_case(chosen, family);
    if (cost.defined)
        *out = verdict_judge(cost, &criteria);
    return cost.defined;
}

static void add_overall(const struct analysis *analysis, const struct case_set *set, size_t family,
                        struct outcome *outcome)
{
    struct chosen chosen = {0};

    choose(analysis, set, outcome->variant, &chosen);
    if (judge(analysis, &chosen, analysis_criteria(analysis, set->host, outcome->variant), family,
              &outcome->overall))
        outcome->overall_cases = chosen.count;
    free(chosen.items);
}

static bool take_sweeps_own(const struct case_set *set, uint32_t variant, struct judgement *out)
{
    for (size_t i = 0; i < set->outcomes.count; i++) {
        if (set->outcomes.items[i].variant == variant)
            *out = set->outcomes.items[i].overall;
    }
    return out->cost.defined;
}

struct overall overall_of_host(const struct analysis *analysis, uint32_t host, uint32_t variant,
                               size_t family)
{
    struct overall out = {.has_one_metric = true};
    struct chosen chosen = {0};
    const struct case_set *first = NULL;
    size_t sizes = 0;

    for (size_t g = 0; g < analysis->case_sets.count; g++) {
        const struct case_set *set = &analysis->case_sets.items[g];

        if (set->host != host || group_is_probes(analysis, set) ||
            !choose(analysis, set, variant, &chosen))
            continue;
        first = first ? first : set;
        out.has_one_metric &= text_equal(set->metric->name, first->metric->name);
        sizes += text_equal(set->metric->unit, "B");
    }
    if (first && sizes % chosen.case_sets == 0 &&
        (chosen.case_sets == 1
             ? take_sweeps_own(first, variant, &out.judgement)
             : judge(analysis, &chosen, analysis_criteria(analysis, host, variant), family,
                     &out.judgement))) {
        out.case_sets = chosen.case_sets;
        out.cases = chosen.count;
        out.metric = first->metric;
        for (size_t i = 0; i < chosen.count; i++)
            out.verdicts[chosen.items[i].comparison->judgement.verdict]++;
    }
    free(chosen.items);
    return out;
}

/* Whether `a` lies further than `b` towards `direction`: first by verdict, then by cost. */
static bool outranks(const struct comparison *a, const struct comparison *b, int direction)
{
    const enum verdict clear = direction > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
    const struct judgement *left = &a->judgement, *right = &b->judgement;

    if ((left->verdict == clear) != (right->verdict == clear))
        return left->verdict == clear;
    if (left->cost.defined != right->cost.defined)
        return left->cost.defined;
    return direction * left->cost.value > direction * right->cost.value;
}

static void count_verdicts(const struct analysis *analysis, struct case_set *set, uint32_t variant)
{
    struct outcome outcome = {.variant = variant};

    for (size_t i = 0; i < set->cases.count; i++) {
        const struct comparison *one =
            analysis_comparison(analysis, analysis->cases[set->cases.items[i]].primary, variant);

        if (!one)
            continue;
        outcome.compared++;
        outcome.verdicts[one->judgement.verdict]++;
        if (!outcome.worst || outranks(one, outcome.worst, 1))
            outcome.worst = one;
        if (!outcome.best || outranks(one, outcome.best, -1))
            outcome.best = one;
    }
    if (outcome.compared)
        *VEC_ADD(&set->outcomes) = outcome;
}

static bool gets_overall(const struct analysis *analysis, const struct case_set *set,
                         const struct outcome *outcome)
{
    return outcome->compared > 1 && !group_is_probes(analysis, set);
}

void case_sets_sum_up(struct analysis *analysis)
{
    size_t family = 0; /* the overall intervals hold jointly, among themselves */

    for (size_t g = 0; g < analysis->case_sets.count; g++) {
        struct case_set *set = &analysis->case_sets.items[g];

        for (uint32_t variant = 0; variant < analysis->data->variants.count; variant++)
            count_verdicts(analysis, set, variant);
        for (size_t i = 0; i < set->outcomes.count; i++)
            family += gets_overall(analysis, set, &set->outcomes.items[i]);
    }
    for (size_t g = 0; g < analysis->case_sets.count; g++) {
        struct case_set *set = &analysis->case_sets.items[g];

        for (size_t i = 0; i < set->outcomes.count; i++) {
            if (gets_overall(analysis, set, &set->outcomes.items[i]))
                add_overall(analysis, set, family, &set->outcomes.items[i]);
        }
    }
}
