/* --dry-run: the plan, as text or JSON. */
#pragma once

#include "spec/plan.h"

/* Looks at each target to find the exact switches. Where that fails the rest of the plan is still
 * printed, and then the error. With `json_command`, the line that repeats the run, it prints JSON.
 * Gives the exit status. */
int dry_run(const struct spec *spec, const struct plan *plan, const struct notes *known,
            const char *json_command);
