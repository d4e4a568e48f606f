/* The parameters of one case of workload `lio`. */
#pragma once

#include "workload/db/db.h"

enum { LIO_BLOCK_BYTES = 8192 };

struct lio_case {
    uint64_t sessions;
    uint64_t blocks; /* in each session's table */
    uint64_t work_unit;
    double update_pct;
    double seconds, seconds_in_turns;
    struct db_params db;
};

enum { LIO_PARAM_COUNT = 7 };
extern const struct param_def lio_params[LIO_PARAM_COUNT];

bool lio_case_parse(const struct workload_spec *spec, const struct workload_case *a_case,
                    struct error *err);
