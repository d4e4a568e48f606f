/* --profile: a trial of its own, which is sampled and never timed. */
#pragma once

#include "rounds/visit/visit.h"

/* After a case's timed trials, which took `timed_s`. Does nothing where the timed trials gave one.
 */
bool profiling_run(struct visit *visit, size_t case_index, double timed_s, struct error *err);
