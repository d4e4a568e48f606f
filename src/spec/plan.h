/* A specification's sweeps, spelt out as cases. Owns them, and borrows the specification. */
#pragma once

#include "spec/spec.h"
#include "spec/sweep.h"

/* Neighbouring cases of one workload that share their data and server parameters. */
struct fixture_plan {
    const struct workload_spec *workload;
    size_t first, count;
};

struct plan {
    VEC(struct workload_case) cases;
    VEC(struct fixture_plan) fixtures;
};

enum { PLAN_MOST_CASES = SWEEP_MOST_VALUES, PLAN_MOST_TRIALS = 10000000 };

/* On each host; where precision decides, the fewest. */
size_t plan_visits(const struct spec *spec);
/* What names a workload's cases beside its own name: its command line, or nothing. New. */
char *plan_title(const struct workload_spec *workload);
/* "oltp threads=8 transport=tcp" */
void plan_describe_case(struct buf *out, const struct workload_spec *workload,
                        const struct workload_case *a_case);

/* Has each workload parse its cases, and refuses a plan beyond the stated size; ERROR_USAGE. */
bool plan_build(const struct spec *spec, struct plan *out, struct error *err);
void plan_release(struct plan *plan);
