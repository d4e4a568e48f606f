/* The parameters of one case of workload `oltp`. */
#pragma once

#include "workload/db/db.h"

/* Borrows its strings from the case. */
struct oltp_case {
    const char *test, *keys;
    uint64_t threads, tables, rows;
    double seconds;
    bool tcp, writes;
    struct db_params db;
};

enum { OLTP_PARAM_COUNT = 13 };
extern const struct param_def oltp_params[OLTP_PARAM_COUNT];

bool oltp_case_parse(const struct workload_spec *spec, const struct workload_case *a_case,
                     struct error *err);
