/* The workloads that are written in C. */
#pragma once

#include "workload/workload.h"

extern const struct workload_ops workload_probes;
/* Up to a NULL. */
extern const struct workload_ops *const built_in_workloads[];

bool workload_is_built_in(const char *name);
