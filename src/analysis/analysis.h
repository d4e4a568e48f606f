/* Every figure that a report shows, from a dataset. */
#pragma once

#include "analysis/buckets.h"
#include "analysis/comparison.h"

#define NO_SERIES UINT32_MAX

struct analysis_options {
    uint32_t baseline;
    struct criteria criteria; /* its threshold and limit */
    /* For each host and, within it, each variant: criteria.unseen. Borrowed; may be NULL. */
    const bool *unseen;
};

/* Borrows from the analysis. */
struct case_result {
    const uint32_t *series; /* in the dataset's order */
    size_t series_count;
    uint32_t primary;        /* a series; NO_SERIES if the case has no sample */
    size_t first_comparison; /* the primary ones come first, by variant */
    size_t comparison_count, primary_count;
};

/* A stretch of a case set's cases that differ only in its axis. */
struct panel {
    const uint32_t *cases;
    size_t count;
};

/* How one variant did over a case set. */
struct outcome {
    uint32_t variant;
    size_t compared; /* cases that it shares with the baseline; at least one */
    size_t verdicts[VERDICT_COUNT];
    /* The highest and lowest cost. A verdict of slower outranks others, as faster does below. */
    const struct comparison *worst, *best;
    size_t overall_cases; /* behind `overall`; 0 if there is none */
    struct judgement overall;
};

/* How one variant did over the case sets of a host. */
struct overall {
    size_t case_sets, cases;     /* behind it; 0 if there is none */
    const struct metric *metric; /* borrowed, of the first */
    bool has_one_metric;
    size_t verdicts[VERDICT_COUNT]; /* of those cases */
    struct judgement judgement;
};

/* The cases of one workload and command on one host that share a primary metric. */
struct case_set {
    uint32_t host;
    const struct metric *metric; /* borrowed, of the first case */
    VEC(uint32_t) cases;         /* panel by panel */
    const char *axis;            /* the swept parameter that tables run along; borrowed, or NULL */
    bool numeric_axis;
    struct strmap fixed; /* the parameters that all its cases share */
    VEC(struct panel) panels;
    VEC(struct outcome) outcomes;
};

/* A case whose primary metric a variant has and the baseline lacks, or the other way round. */
struct gap {
    uint32_t case_index, lacking;
};

/* Borrows `data`, and owns the rest. All zeros is empty. */
struct analysis {
    const struct dataset *data;
    struct analysis_options options; /* criteria.family counts the primary comparisons */
    struct trial_sets trial_sets;
    struct buckets series_by_case;
    struct case_result *cases;
    VEC(struct comparison) comparisons;
    size_t *comparison_of_trial_set; /* an index plus one, or 0 */
    VEC(struct case_set) case_sets;  /* host by host */
    VEC(struct gap) gaps;
};

void analysis_build(const struct dataset *data, const struct analysis_options *options,
                    struct analysis *out);
void analysis_release(struct analysis *analysis);

/* What one variant is judged by on one host. */
struct criteria analysis_criteria(const struct analysis *analysis, uint32_t host, uint32_t variant);
/* NO_SERIES if the case lacks it. */
uint32_t analysis_series(const struct analysis *analysis, uint32_t case_index, const char *metric);
/* Each is borrowed; NULL if there is none, as for NO_SERIES. */
const struct trial_set *analysis_trial_set(const struct analysis *analysis, uint32_t series,
                                           uint32_t variant);
const struct comparison *analysis_comparison(const struct analysis *analysis, uint32_t series,
                                             uint32_t variant);
/* Whether the baseline and another variant both have it. */
bool analysis_is_compared(const struct analysis *analysis, uint32_t series);
