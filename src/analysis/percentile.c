#include "analysis/percentile.h"

#include <math.h>
#include <stdlib.h>

static const struct bucket_sample *sample_at(const struct percentile_source *source, size_t at)
{
    const struct bucket_sample *sample = &source->buckets[source->indices[at]];

    return sample->variant == source->variant && sample->bucket.count > 0 ? sample : NULL;
}

/* Gives the number of trials. */
static size_t merge(const struct percentile_source *source, struct histogram *out)
{
    const struct bucket_sample *last = NULL;
    size_t trials = 0;

    for (size_t i = 0; i < source->count; i++) {
        const struct bucket_sample *sample = sample_at(source, i);

        if (!sample)
            continue;
        trials += !last || last->round != sample->round || last->trial != sample->trial;
        last = sample;
        histogram_add(out, sample->bucket.seconds, sample->bucket.count);
    }
    return trials;
}

static int by_value(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

/* For each round, its requests beyond the percentile less those expected, as a share of an average
 * round's. They sum to zero. */
static void find_excesses(const struct percentile_source *source,
                          const struct merged_percentile *merged, double *out)
{
    const double per_round = merged->histogram.total / (double)source->round_count;

    for (size_t i = 0; i < source->round_count; i++)
        out[i] = 0;
    for (size_t i = 0; i < source->count; i++) {
        const struct bucket_sample *sample = sample_at(source, i);
        const uint32_t *round = sample
                                    ? bsearch(&sample->round, source->rounds, source->round_count,
                                              sizeof *source->rounds, by_value)
                                    : NULL;

        if (round)
            out[round - source->rounds] +=
                sample->bucket.count / per_round *
                (merged->share - histogram_part_within(&sample->bucket, merged->seconds));
    }
}

/* The relative change in time for a change in share, on the steeper side of the interval. */
static double steepness(const struct merged_percentile *merged)
{
    const double reach = fmax(estimate_critical_t(merged->freedom, 1), 2) * merged->share_error;
    const double above = histogram_quantile(&merged->histogram, merged->share + reach);
    const double below = histogram_quantile(&merged->histogram, merged->share - reach);

    return log(fmax(above / merged->seconds, merged->seconds / below)) / reach;
}

struct merged_percentile *percentile_merge(const struct percentile_source *source, double share,
                                           double *stand_ins)
{
    struct merged_percentile *merged = mem_new(1, sizeof *merged);
    const struct histogram *histogram = &merged->histogram;

    if (merge(source, &merged->histogram) != source->trials) {
        percentile_release(&merged);
        return NULL;
    }
    merged->share = share;
    merged->seconds = histogram_quantile(histogram, share);
    merged->has_too_few =
        round((1 - share) * histogram->total * 1e3) < PERCENTILE_LEAST_BEYOND * 1e3;
    find_excesses(source, merged, stand_ins);

    /* However well the rounds agree, it is no surer than independent requests would make it. */
    const struct estimate excess = estimate_mean(stand_ins, source->round_count, 1);
    merged->share_error = fmax(excess.error, sqrt(share * (1 - share) / histogram->total));
    merged->freedom = excess.freedom;

    const double slope =
        steepness(merged) * (excess.error > 0 ? merged->share_error / excess.error : 1);
    for (size_t i = 0; i < source->round_count; i++)
        stand_ins[i] = merged->seconds * (1 + slope * (stand_ins[i] - excess.value));
    return merged;
}

struct estimate percentile_level(const struct merged_percentile *merged, size_t family)
{
    const double reach = estimate_critical_t(merged->freedom, family) * merged->share_error;

    return (struct estimate){
        .defined = true,
        .has_interval = merged->freedom > 0 && !merged->has_too_few,
        .value = merged->seconds,
        .low = histogram_quantile(&merged->histogram, merged->share - reach),
        .high = histogram_quantile(&merged->histogram, merged->share + reach),
        .freedom = merged->freedom,
    };
}

void percentile_release(struct merged_percentile **merged)
{
    if (*merged)
        histogram_release(&(*merged)->histogram);
    free(*merged);
    *merged = NULL;
}
