/* A specification's sweeps, spelt out as cases. Owns them, and borrows the specification. */
#pragma once

#include "spec/spec.h"

/* Neighbouring cases of one workload that share their data and server parameters. */
struct case_group {
    const struct workload_spec *workload;
    size_t first, count;
};

struct plan {
    VEC(struct workload_case) cases;
    VEC(struct case_group) groups;
};

enum { PLAN_MOST_CASES = 1000, PLAN_MOST_TRIALS = 10000000 };

/* On each host; where precision decides, the fewest. */
size_t plan_visits(const struct spec *spec);
/* What names a workload's cases beside its own name: its command line, or nothing. New. */
char *plan_title(const struct workload_spec *workload);
/* "oltp threads=8 transport=tcp" */
void plan_describe_case(struct buf *out, const struct workload_spec *workload,
                        const struct workload_case *a_case);

/* Runs each workload's `check`, and refuses a plan beyond the stated size; ERROR_USAGE. */
bool plan_build(const struct spec *spec, struct plan *out, struct error *err);
void plan_release(struct plan *plan);
