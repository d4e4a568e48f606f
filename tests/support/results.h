/* Datasets written out in a test, and their reports. */
#pragma once

#include <jansson.h>

#include "model/dataset.h"
#include "report/report.h"

/* What to add values to. Unset names are host "here", workload "command" and metric `wall`. */
struct where {
    const char *host, *workload, *title;
    const char *params; /* "threads=1 transport=tcp" */
    enum basis basis;
    struct metric metric;
    const uint32_t *rounds; /* of the values; NULL is 1, 2, 3... */
    bool alone;             /* the values belong to no round */
};

void results_add(struct dataset *data, struct where where, const char *variant,
                 const double *values, size_t count);
#define RESULTS_ADD(data, where, variant, ...)                       \
    results_add(data, where, variant, (const double[]){__VA_ARGS__}, \
                COUNT_OF(((const double[]){__VA_ARGS__})))

/* Twelve rounds of `variant` at that mean, with a little noise that differs between variants. */
void results_plant(struct dataset *data, struct where where, const char *variant, double mean,
                   double noise_pct);
/* One trial of the first case: its histogram, and from that the percentile `metric`. */
void results_add_histogram(struct dataset *data, const char *metric, uint32_t variant,
                           uint32_t round, const struct histogram *histogram);
/* On the first host. `files` alternates paths and contents, up to a NULL. */
void results_snapshot(struct dataset *data, const char *variant, const char *const *files);
void results_prove(struct dataset *data, const char *variant, const char *subject,
                   const char *wanted, bool verified);

/* Each is kept until the next call of the same function. `options` may be NULL. */
const char *results_render(const struct dataset *data, const struct report_options *options,
                           const char *format);
/* The same with all white space as single blanks, so that a sentence can be found. */
const char *results_words(const struct dataset *data, const struct report_options *options,
                          const char *format);
json_t *results_json(const struct dataset *data, const struct report_options *options);

/* By a path such as "comparisons/0/cost_ci_pct/1"; fails the test if it is missing. Borrowed. */
json_t *json_at(json_t *root, const char *path);
double json_number_at(json_t *root, const char *path);
const char *json_text_at(json_t *root, const char *path);
/* The message of the first warning with that code, or NULL. */
const char *json_warning(json_t *root, const char *code);
