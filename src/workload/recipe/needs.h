/* The programs that recipes run. */
#pragma once

#include "workload/workload.h"

/* Fails with every program that the target lacks, and its package. */
bool recipes_require_programs(const struct workload_spec *workloads, size_t count,
                              struct link *link, struct error *err);
