/* What can be counted in a job, and reading the agent's report of it (protocol/count.h). */
#pragma once

#include <stdint.h>

#include "base/strlist.h"
#include "model/metric.h"
#include "model/notes.h"

/* Set to "software", it swaps the hardware's counters for page faults, which every kernel counts.
 * That lets the whole path be tested on a machine without counters. */
#define COUNTERS_VARIABLE "KTOLL_COUNTERS"

/* Adds the agent's options for the counters named in `only`, or with NULL for all of them. */
void counters_add_options(const struct strlist *only, struct strlist *argv);

/* Adds the options for context switches and page faults, unless `readings` has them already. */
void counters_add_kernel_events(const struct readings *readings, struct strlist *argv);

/* From a report on all counters: adds the names of those that work, and a note on the others. */
void counters_find_working(const char *report, struct strlist *out, struct notes *notes);

/* Adds whatever the report counted, scaled for multiplexing, per unit of work. What the report
 * `overhead` (or NULL) counted comes off first. A metric of the workload's own by
 * the same name stays as it is. */
void counters_read(const char *report, const char *overhead, double units, struct readings *out);
/* Why `name` was not counted, as an errno value; 0 if it was. */
int counters_refusal(const char *report, const char *name);
