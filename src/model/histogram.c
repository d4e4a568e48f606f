#include "model/histogram.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

const struct percentile percentiles[] = {
    {"latency_p50", 0.5}, {"latency_p95", 0.95}, {"latency_p99", 0.99}, {"latency_p999", 0.999}};

const struct percentile *percentile_find(const char *metric)
{
    for (size_t i = 0; i < COUNT_OF(percentiles); i++) {
        if (text_equal(metric, percentiles[i].metric))
            return &percentiles[i];
    }
    return NULL;
}

void histogram_add(struct histogram *histogram, double seconds, double count)
{
    size_t at = 0;

    for (size_t end = histogram->count; at < end;) {
        const size_t middle = at + (end - at) / 2;

        if (histogram->items[middle].seconds < seconds)
            at = middle + 1;
        else
            end = middle;
    }
    if (at == histogram->count || histogram->items[at].seconds != seconds) {
        (void)VEC_ADD(histogram);
        memmove(histogram->items + at + 1, histogram->items + at,
                (histogram->count - 1 - at) * sizeof *histogram->items);
        histogram->items[at] = (struct histogram_bucket){seconds, 0};
    }
    histogram->items[at].count += count;
    histogram->total += count;
}

double histogram_bucket_of(double seconds)
{
    const double step = log1p(HISTOGRAM_STEP_PCT / 100);
    const double ticks = fmax(seconds / HISTOGRAM_LEAST_STEP_S, 1);

    return round(exp(round(log(ticks) / step) * step)) * HISTOGRAM_LEAST_STEP_S;
}

static double width_of(const struct histogram_bucket *bucket)
{
    return fmax(bucket->seconds * HISTOGRAM_STEP_PCT / 100, HISTOGRAM_LEAST_STEP_S);
}

double histogram_quantile(const struct histogram *histogram, double share)
{
    const struct histogram_bucket *bucket = histogram->items;
    double rank = fmin(fmax(share, 0), 1) * histogram->total;

    for (; rank > bucket->count && bucket + 1 < histogram->items + histogram->count; bucket++)
        rank -= bucket->count;
    return bucket->seconds + (rank / bucket->count - 0.5) * width_of(bucket);
}

double histogram_part_within(const struct histogram_bucket *bucket, double seconds)
{
    return fmin(fmax((seconds - bucket->seconds) / width_of(bucket) + 0.5, 0), 1);
}

void histogram_release(struct histogram *histogram)
{
    free(histogram->items);
    *histogram = (struct histogram){0};
}
