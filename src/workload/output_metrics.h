/* Metrics that a command prints: --read FORMAT[:FILE] and --metric NAME:higher|lower=REGEX. */
#pragma once

#include "reader/reader.h"
#include "workload/workload.h"

/* Before anything runs; ERROR_USAGE. */
bool output_metrics_check(const struct workload_spec *spec, struct error *err);
/* The FILE of --read as the user wrote it, borrowed; or NULL. */
const char *output_metrics_file(const struct workload_spec *spec);

/* Adds to `readings`, and makes the first output metric the only primary one.
 * --read takes `file_text` unless that is NULL; --metric looks in `output`, then in `file_text`.
 * A missing result is ERROR_FAILED. */
bool output_metrics_read(const struct workload_fixture *fixture, const char *output,
                         const char *file_text, struct readings *readings,
                         struct run_totals *totals, struct error *err);

/* For other expressions of that kind. ERROR_USAGE. */
bool output_check_regex(const char *source, struct error *err);
/* Whether a line matches. `found` gets the last such line, and then the text of each group. */
bool output_find(const char *source, const char *text, struct strlist *found);
