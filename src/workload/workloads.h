/* The workloads that ktoll knows by name. All are static. */
#pragma once

#include "workload/workload.h"

/* Those written in C, and then the shipped recipes. */
const struct workload_ops *const *workload_all(size_t *count);
/* ERROR_USAGE, with the nearest name. */
bool workload_find(const char *name, const struct workload_ops **out, struct error *err);
/* The one that runs where the user names none. */
const struct workload_ops *workload_default(void);
/* Tells each case what its workload declares, so that reports need not know workloads. */
void workloads_annotate(struct dataset *data);
