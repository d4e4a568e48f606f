/* The latencies of many requests, as counts in buckets that are about 1.8% wide. */
#pragma once

#include "base/memory.h"

#define HISTOGRAM_STEP_PCT 1.8
/* No source tells finer times apart. */
#define HISTOGRAM_LEAST_STEP_S 1e-6

struct histogram_bucket {
    double seconds; /* its middle */
    double count;
};

/* Ascending. Owns its buckets. All zeros is empty. */
struct histogram {
    VEC_FIELDS(struct histogram_bucket);
    double total;
};

/* The metrics that come from histograms. */
struct percentile {
    const char *metric;
    double share; /* of requests that take no longer */
};

enum { PERCENTILE_COUNT = 4 };
extern const struct percentile percentiles[PERCENTILE_COUNT];

/* Static, or NULL for any other metric. */
const struct percentile *percentile_find(const char *metric);

/* `seconds` is the middle of a bucket. */
void histogram_add(struct histogram *histogram, double seconds, double count);
/* The middle of the bucket for one request's time. */
double histogram_bucket_of(double seconds);
/* Of a histogram that is not empty. A bucket's requests count as spread evenly through it. */
double histogram_quantile(const struct histogram *histogram, double share);
/* Its inverse, for one bucket: the part of its requests that took at most `seconds`. */
double histogram_part_within(const struct histogram_bucket *bucket, double seconds);
void histogram_release(struct histogram *histogram);
