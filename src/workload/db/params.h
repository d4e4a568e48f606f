/* The parameters of the database workloads. Errors are ERROR_USAGE and name the parameter. */
#pragma once

#include "workload/db/db.h"

/* Borrowed, or NULL. */
const char *db_param(const struct workload_case *a_case, const char *name);
bool db_param_count(const struct workload_case *a_case, const char *name, uint64_t least,
                    uint64_t most, uint64_t *out, struct error *err);
/* `choices` has spaces between. */
bool db_param_choice(const struct workload_case *a_case, const char *name, const char *choices,
                     struct error *err);
bool db_param_time(const struct workload_case *a_case, double *seconds, struct error *err);
/* Those of db, server, password-file, server-config and client-cpus that the case has, and the
 * cache's size. */
bool db_params_parse(const struct workload_case *a_case, const char *cache_param,
                     struct db_params *out, struct error *err);
