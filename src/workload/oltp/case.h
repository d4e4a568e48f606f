/* The parameters of one case of workload `oltp`. */
#pragma once

#include "workload/db/db.h"

/* Borrows its strings from the case. */
struct oltp_case {
    const char *test, *keys;
    const char *script, *schema; /* the user's own files, or NULL */
    uint64_t threads;
    uint64_t tables, rows; /* 0 where a script of the user's own is not given them */
    uint64_t rate;         /* or 0 */
    double seconds;
    bool tcp, writes, uses_pgbench;
    struct db_params db;
};

enum { OLTP_PARAM_COUNT = 16 };
extern const struct param_def oltp_params[OLTP_PARAM_COUNT];

bool oltp_case_parse(const struct workload_spec *spec, const struct workload_case *a_case,
                     struct error *err);
