/* Hardware counters and system calls. Counting disturbs what it counts (a counter is saved at every
 * context switch, and ptrace stops at every call), so it has untimed trials of its own. */
#pragma once

#include "rounds/visit/visit.h"

bool counting_may_run(const struct visit *visit);
/* After a visit's timed trials of a case, which took about `trial_s` each: runs the counting trials
 * that are due, and adds their readings to the last timed one. Its services must be running. */
bool counting_run(struct visit *visit, size_t case_index, double trial_s, struct error *err);
/* Runs one trial under the agent's sampler. The report is empty if there was nothing to sample. */
bool counting_sample(struct visit *visit, size_t case_index, struct buf *report, double *units,
                     struct error *err);
/* Whether such a trial has its system calls counted in the first round. */
bool counting_is_early(double trial_s, bool has_server);
