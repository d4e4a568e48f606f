/* A dataset's samples, gathered by series and variant and reduced to one value for each round. */
#pragma once

#include "analysis/estimate.h"
#include "analysis/percentile.h"
#include "analysis/summary.h"
#include "model/dataset.h"

/* One value for each replicate: a round, or a sample that stands alone. Borrowed. */
struct replicates {
    size_t count;
    const uint32_t *rounds; /* ascending; a zero stands alone */
    const double *values;
};

/* The trials of one series under one variant; there is at least one. */
struct trial_set {
    uint32_t series, variant;
    struct summary stats;
    const uint32_t *samples;   /* stats.n indices into the dataset's, by round */
    struct replicates means;   /* in the metric's own unit */
    struct replicates burdens; /* empty where a value has none, as with a rate of zero */
    /* For a percentile with histograms; else NULL. It is then stats.mean, and the replicates are
     * the rounds' stand-ins. With too few requests there are no burdens. */
    struct merged_percentile *merged;
};

/* Owns what its trial sets point to. All zeros is empty. */
struct trial_sets {
    VEC_FIELDS(struct trial_set); /* by series, then by variant */
    size_t *starts;               /* of each series in `items`, and the end */
    uint32_t *samples, *rounds;
    double *means, *burdens;
};

void trial_sets_build(const struct dataset *data, struct trial_sets *out);
/* Borrowed, or NULL. */
const struct trial_set *trial_sets_find(const struct trial_sets *trial_sets, uint32_t series,
                                        uint32_t variant);
void trial_sets_release(struct trial_sets *trial_sets);

static inline bool trial_set_has_too_few(const struct trial_set *trial_set)
{
    return trial_set->merged && trial_set->merged->has_too_few;
}

/* Its level in the metric's own unit, with an interval that is one of `family`. */
struct estimate trial_set_level(const struct trial_set *trial_set, size_t family);

/* Whether both have the very same rounds, so that their values belong together one by one. */
bool replicates_align(const struct replicates *a, const struct replicates *b);

/* Two variants' values, ready for an estimate. It may borrow from them. */
struct matching {
    struct sides sides;
    size_t unmatched; /* rounds that only one side has, and that are left out */
    double *owned;
};

/* Pairs them by round if `may_pair` is set, every replicate has a round, and they share one. */
struct matching replicates_match(const struct replicates *baseline,
                                 const struct replicates *variant, bool may_pair);
void matching_release(struct matching *matching);
