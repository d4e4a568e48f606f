#include "analysis/trial_set.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/buckets.h"

static int by_round(const void *left, const void *right, void *samples)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct sample *all = samples;

    if (all[a].round != all[b].round)
        return all[a].round < all[b].round ? -1 : 1;
    return (a > b) - (a < b);
}

static void sort_by_round(struct sample *all, uint32_t *samples, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (all[samples[i]].round < all[samples[i - 1]].round) {
            qsort_r(samples, count, sizeof *samples, by_round, all);
            return;
        }
    }
}

/* Fills in the replicates, which take up the shared arrays from `used` on. */
static void average_rounds(const struct dataset *data, struct trial_sets *out, size_t used,
                           struct trial_set *trial_set)
{
    const struct metric *metric = &data->series.items[trial_set->series].metric;
    const struct sample *all = data->samples.items;
    bool has_burdens = trial_set->stats.min >= 0;
    size_t at = used;

    for (size_t first = 0, end = 0; first < trial_set->stats.n; first = end, at++) {
        const uint32_t round = all[trial_set->samples[first]].round;
        double values = 0, burdens = 0;

        do {
            const double value = all[trial_set->samples[end++]].value;

            values += value;
            burdens += metric_burden(metric, value);
        } while (round && end < trial_set->stats.n && all[trial_set->samples[end]].round == round);
        out->rounds[at] = round;
        out->means[at] = values / (double)(end - first);
        out->burdens[at] = burdens / (double)(end - first);
        has_burdens = has_burdens && isfinite(burdens);
    }
    trial_set->means = (struct replicates){at - used, out->rounds + used, out->means + used};
    if (has_burdens)
        trial_set->burdens =
            (struct replicates){at - used, out->rounds + used, out->burdens + used};
}

/* `by_case` sorts the dataset's buckets. */
static void merge_histograms(const struct dataset *data, const struct buckets *by_case,
                             struct trial_sets *out, size_t used, struct trial_set *trial_set)
{
    const struct data_series *series = &data->series.items[trial_set->series];
    const struct percentile *percentile = percentile_find(series->metric.name);
    const uint32_t *starts = by_case->starts + series->case_index;
    const struct percentile_source source = {data->bucket_samples.items, by_case->order + starts[0],
                                             starts[1] - starts[0],      trial_set->variant,
                                             trial_set->stats.n,         trial_set->means.rounds,
                                             trial_set->means.count};

    if (!percentile ||
        !(trial_set->merged = percentile_merge(&source, percentile->share, out->means + used)))
        return;
    trial_set->stats.mean = trial_set->merged->seconds;
    memcpy(out->burdens + used, out->means + used, trial_set->means.count * sizeof *out->means);
    if (trial_set->merged->has_too_few)
        trial_set->burdens = (struct replicates){0};
}

void trial_sets_build(const struct dataset *data, struct trial_sets *out)
{
    const size_t total = data->samples.count;
    struct sample *all = data->samples.items;
    struct buckets by_variant = BUCKETS_OF(&data->samples, variant, data->variants.count, NULL);
    const struct buckets by_series =
        BUCKETS_OF(&data->samples, series, data->series.count, by_variant.order);
    SCOPED(buckets_release)
    struct buckets by_case = BUCKETS_OF(&data->bucket_samples, case_index, data->cases.count, NULL);
    SCOPED(mem_free) double *scratch = mem_new(total, sizeof *scratch);
    size_t used = 0;

    buckets_release(&by_variant);
    *out = (struct trial_sets){.starts = mem_new(data->series.count + 1, sizeof *out->starts),
                               .samples = by_series.order,
                               .rounds = mem_new(total, sizeof *out->rounds),
                               .means = mem_new(total, sizeof *out->means),
                               .burdens = mem_new(total, sizeof *out->burdens)};
    for (uint32_t series = 0; series < data->series.count; series++) {
        const size_t end = by_series.starts[series + 1];

        for (size_t first = by_series.starts[series], count = 0; first < end; first += count) {
            uint32_t *samples = out->samples + first;
            struct trial_set trial_set = {series, all[samples[0]].variant, .samples = samples};

            for (count = 0; first + count < end && all[samples[count]].variant == trial_set.variant;
                 count++)
                scratch[count] = all[samples[count]].value;
            trial_set.stats = summary_of(scratch, count);
            sort_by_round(all, samples, count);
            average_rounds(data, out, used, &trial_set);
            merge_histograms(data, &by_case, out, used, &trial_set);
            used += trial_set.means.count;
            *VEC_ADD(out) = trial_set;
        }
        out->starts[series + 1] = out->count;
    }
    free(by_series.starts);
}

static int by_variant(const void *variant, const void *trial_set)
{
    const uint32_t a = *(const uint32_t *)variant,
                   b = ((const struct trial_set *)trial_set)->variant;

    return (a > b) - (a < b);
}

const struct trial_set *trial_sets_find(const struct trial_sets *trial_sets, uint32_t series,
                                        uint32_t variant)
{
    const size_t first = trial_sets->starts[series], count = trial_sets->starts[series + 1] - first;

    if (count == 0)
        return NULL;
    return bsearch(&variant, trial_sets->items + first, count, sizeof *trial_sets->items,
                   by_variant);
}

void trial_sets_release(struct trial_sets *trial_sets)
{
    for (size_t i = 0; i < trial_sets->count; i++)
        percentile_release(&trial_sets->items[i].merged);
    free(trial_sets->items);
    free(trial_sets->starts);
    free(trial_sets->samples);
    free(trial_sets->rounds);
    free(trial_sets->means);
    free(trial_sets->burdens);
    *trial_sets = (struct trial_sets){0};
}

struct estimate trial_set_level(const struct trial_set *trial_set, size_t family)
{
    return trial_set->merged
               ? percentile_level(trial_set->merged, family)
               : estimate_mean(trial_set->means.values, trial_set->means.count, family);
}

bool replicates_align(const struct replicates *a, const struct replicates *b)
{
    return a->count && a->count == b->count &&
           memcmp(a->rounds, b->rounds, a->count * sizeof *a->rounds) == 0;
}

struct matching replicates_match(const struct replicates *baseline,
                                 const struct replicates *variant, bool may_pair)
{
    struct matching out = {{baseline->values, variant->values, baseline->count, variant->count}};

    if (!may_pair || !baseline->count || !variant->count || !baseline->rounds[0] ||
        !variant->rounds[0])
        return out;
    out.sides.paired = replicates_align(baseline, variant);
    if (out.sides.paired)
        return out;
    double *left = out.owned = mem_new(2 * baseline->count, sizeof *out.owned);
    double *right = left + baseline->count;
    size_t shared = 0;

    for (size_t a = 0, b = 0; a < baseline->count && b < variant->count;) {
        if (baseline->rounds[a] < variant->rounds[b]) {
            a++;
        } else if (baseline->rounds[a] > variant->rounds[b]) {
            b++;
        } else {
            left[shared] = baseline->values[a++];
            right[shared++] = variant->values[b++];
        }
    }
    if (shared) {
        out.sides = (struct sides){left, right, shared, shared, true};
        out.unmatched = baseline->count + variant->count - 2 * shared;
    }
    return out;
}

void matching_release(struct matching *matching)
{
    free(matching->owned);
    *matching = (struct matching){0};
}
