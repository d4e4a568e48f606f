/* A percentile of all of a variant's requests together, and its uncertainty from the rounds.
 *
 * The share of each round's requests that took longer than the percentile is an ordinary mean, with
 * an ordinary error. The merged histogram turns that error in the share into one in time (Woodruff,
 * 1952), so a percentile at the edge of a second hump gets an interval that spans the gap. */
#pragma once

#include "analysis/estimate.h"
#include "model/dataset.h"

/* Fewer requests beyond a percentile leave it without an interval. */
enum { PERCENTILE_LEAST_BEYOND = 10 };

/* Borrows all. */
struct percentile_source {
    const struct bucket_sample *buckets;
    const uint32_t *indices; /* of one case's, in their order */
    size_t count;
    uint32_t variant;
    size_t trials;          /* that the variant has */
    const uint32_t *rounds; /* and their rounds, ascending */
    size_t round_count;
};

/* Owns its histogram. */
struct merged_percentile {
    struct histogram histogram;
    double share, seconds;
    double share_error, freedom;
    bool has_too_few;
};

/* New; NULL unless every trial has a histogram. Writes a stand-in for each round: their mean is the
 * percentile, and they vary as its error demands, so they serve wherever rounds' means do. */
struct merged_percentile *percentile_merge(const struct percentile_source *source, double share,
                                           double *stand_ins);
struct estimate percentile_level(const struct merged_percentile *merged, size_t family);
void percentile_release(struct merged_percentile **merged);
