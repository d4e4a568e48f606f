/* The agent's handle on a keeper and the job in it. Keepers are reused, which saves each trial a
 * fork; jobs never are. */
#pragma once

#include "agent/job/keeper.h"
#include "agent/job/tree.h"
#include "agent/journal.h"
#include "protocol/frame.h"

struct job_handle {
    bool in_use;
    char *name; /* of one that lingers, else NULL */
    pid_t keeper;
    struct stream channel;
    struct keeper_board *board;
    struct tree tree;
    int pace_fd;  /* our end, or -1 */
    char *cgroup; /* made on first use; else NULL */
    int freeze_fd;
    bool in_cgroup; /* the present job is */
    bool running;   /* its result has not come yet */
    struct job_result result;
};

/* Owns the handles. */
struct job_handles {
    VEC_FIELDS(struct job_handle *);
    struct journal *journal;
    int controller_fd; /* anything on it during a wait means that the controller has gone, or
                          cancels */
};

struct start_options {
    const char *name; /* makes it linger after its first process */
    bool paced;
    bool in_cgroup;
};

/* Runs jobs one after another, until one fails. */
bool handles_run_series(struct job_handles *handles, const struct job *jobs, size_t count,
                        struct job_result *results, struct error *err);

/* Returns once the job has started. The handle is borrowed until handle_finish, which must follow a
 * success. */
bool handle_start(struct job_handles *handles, const struct job *job,
                  const struct start_options *options, struct job_handle **out, struct error *err);
/* Sleeps until its first process ends or `deadline` passes; `running` tells which. */
bool handle_wait(const struct job_handles *handles, struct job_handle *handle, double deadline,
                 struct error *err);
/* Kills the job if it still runs, with JOB_TIMED_OUT as its result. */
bool handle_stop(const struct job_handles *handles, struct job_handle *handle, struct error *err);
/* Kills whatever is left, and frees the handle for another job. */
void handle_finish(struct job_handles *handles, struct job_handle *handle);

/* Gives an idle keeper a cgroup, to learn whether that works here. */
bool handles_try_cgroup(struct job_handles *handles, struct error *err);
/* Sleeps until `fd` is readable (*ready) or `deadline` passes; fails if the controller has gone. */
bool handles_await(const struct job_handles *handles, int fd, double deadline, bool *ready,
                   struct error *err);
/* Borrowed, or NULL. */
struct job_handle *handles_find(const struct job_handles *handles, const char *name);
void handles_release(struct job_handles *handles);
