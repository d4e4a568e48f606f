/* One trial: jobs run to their end, timed, in one of the styles of protocol/turns.h. */
#pragma once

#include "agent/job/job_handle.h"
#include "protocol/turns.h"

/* Borrows all that it points to. A style starts the handles; its caller collects those that
 * are left. */
struct trial {
    struct job_handles *handles;
    const struct job *jobs;
    size_t count;
    struct turns turns;
    struct job_handle *
        *started; /* one for each job; NULL until then. Each holds its job's result */
    struct turns_result overall;
    struct job_result *results; /* one for each job, unless it has a handle */
};

bool trial_run_whole(struct trial *trial, struct error *err);
bool trial_run_watched(struct trial *trial, struct error *err);
bool trial_run_sliced(struct trial *trial, struct error *err);
bool trial_run_paced(struct trial *trial, struct error *err);

/* When a job that starts now runs out of time, or NO_DEADLINE. */
double trial_deadline(const struct job *job);
