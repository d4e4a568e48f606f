/* Starting a job's first process. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/strmap.h"
#include "protocol/job.h"
#include "protocol/task_state.h"

struct launch_request {
    const struct job *job;
    const char *cgroup;      /* to join, or NULL */
    int pace_fd;             /* becomes PACE_FD, or -1 */
    bool marked;             /* a counting guest starts its count here */
    bool output_in_memory;   /* where the kernel can, in place of the job's file */
    struct strmap *programs; /* optional: remembers where on PATH each was found */
};

struct launched {
    pid_t pid;      /* also its process group */
    double started; /* just before exec, so no set-up is timed */
    struct prctl_answers answers;
    struct sandbox_signs signs;
    int output_fd; /* the caller closes it */
    bool output_in_memory;
};

/* A job without an input file shares the caller's standard input.
 * Returns once the process has called exec. `out` may be shared memory: it is filled in before the
 * job's first instruction runs. */
bool launch(const struct launch_request *request, struct launched *out, struct error *err);
