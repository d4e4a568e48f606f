/* A sweep as text: NAME=V1,V2. A backslash goes before a comma or a backslash within a value. */
#pragma once

#include "workload/workload.h"

enum { SWEEP_MOST_VALUES = 1000 };

/* ERROR_USAGE. The caller releases `out` even after a failure. */
bool sweep_parse(const char *text, struct sweep *out, struct error *err);
void sweep_write(struct buf *out, const struct sweep *sweep);
void sweep_release(struct sweep *sweep);

/* Borrowed, or NULL. */
const struct param_def *param_find(const struct workload_ops *ops, const char *name);
