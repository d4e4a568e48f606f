/* A keeper is a small process that starts one job at a time and, as a subreaper, inherits all that
 * the job orphans. So a job's tree is exactly its keeper's descendants.
 *
 * To "job" (with "cgroup" and "linger" as needed) it replies at the start, with an error or an
 * empty frame, and with "result" when the first process has ended or "end" has cut it short. Unless
 * the job lingers, the rest of its tree is killed then. To "series" fields, each a job, it replies
 * once, with their results up to the first that fails. When the channel closes, it kills its tree
 * and exits. */
#pragma once

#include "agent/job/launch.h"

/* Shared with the agent, which can look without waking anyone. */
struct keeper_board {
    struct launched launched;
    double ended;            /* 0 until the first process has */
    struct job_usage reaped; /* of processes that have ended */
};

/* `pace_fd` goes to the first job, or is -1. */
_Noreturn void keeper_run(int channel, int pace_fd, struct keeper_board *board);
