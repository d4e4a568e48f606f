/* A job's process switches. */
#pragma once

#include "protocol/job.h"
#include "protocol/task_state.h"

/* Applies to the calling thread all but the job's own filter and its shadow stack, which come with
 * exec. `outsider` is as in landlock.h. Async-signal-safe. Returns NULL, or what the kernel refused
 * ("the seccomp filter"), with errno set. */
const char *switches_apply(const struct job *job, const char *outsider,
                           struct sandbox_signs *signs);

/* The variable that has glibc turn shadow stacks on or off, on top of its `value` so far, which may
 * be NULL. New. */
char *switches_tunables(const char *value, bool shadow_stack);
