/* The parameters of one case of workload `oltp`. */
#pragma once

#include "workload/workload.h"

/* Borrows its strings from the case. */
struct oltp_case {
    const char *test, *keys;
    uint64_t threads, tables, rows;
    double seconds;
    bool tcp;
};

enum { OLTP_PARAM_COUNT = 13 };
extern const struct param_def oltp_params[OLTP_PARAM_COUNT];

/* ERROR_USAGE. */
bool oltp_case_parse(const struct workload_case *a_case, struct oltp_case *out, struct error *err);
bool oltp_case_check(const struct workload_spec *spec, const struct workload_case *a_case,
                     struct error *err);
