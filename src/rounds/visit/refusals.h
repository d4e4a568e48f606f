/* Which calls a seccomp profile denies a job. The kernel keeps no count of them, so the job is run
 * once more, untimed and for a while at most, under a filter that reports each one. */
#pragma once

#include "base/buf.h"
#include "protocol/job.h"
#include "protocol/turns.h"
#include "rounds/visit/fixture.h"

/* Appends their names. `turns` is NULL for a server, which gets only the time to start. */
bool refusals_list(const struct fixture *fixture, const struct job *job, const struct turns *turns,
                   struct buf *out, struct error *err);
/* Adds them to the job's ERROR_FAILED, if it has a filter. */
void refusals_explain(const struct fixture *fixture, const struct job *job,
                      const struct turns *turns, struct error *err);
