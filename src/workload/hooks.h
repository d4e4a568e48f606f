/* The two hooks around which all workloads need the same done: --primary is applied here. */
#pragma once

#include "workload/workload.h"

/* Sets a_case->parsed, which the caller frees even after a failure. ERROR_USAGE. */
bool workload_parse(const struct workload_spec *spec, struct workload_case *a_case,
                    struct error *err);
bool workload_read(struct workload_visit *visit, const struct workload_case *a_case,
                   const struct trial *trial, const struct job_result *result,
                   struct trial_outcome *out, struct error *err);
/* Its last step. The primary must be there (ERROR_USAGE) and above zero. */
bool workload_choose_primary(const struct workload_spec *spec, struct readings *readings,
                             struct error *err);
/* False only where it is sure, before anything runs, that no trial gives that metric. */
bool workload_may_give(const struct workload_spec *spec, const char *metric);
