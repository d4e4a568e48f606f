/* The agent's handle on a keeper and the job in it. Keepers are reused, which saves each trial a
 * fork; jobs never are. */
#pragma once

#include "agent/journal.h"
#include "agent/keeper.h"
#include "agent/tree.h"
#include "protocol/frame.h"

struct group {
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

/* Owns the groups. */
struct groups {
    VEC_FIELDS(struct group *);
    struct journal *journal;
    int controller_fd; /* anything on it during a wait means that the controller has gone */
};

struct group_options {
    const char *name; /* makes it linger after its first process */
    bool paced;
    bool in_cgroup;
};

/* Runs jobs one after another, until one fails. */
bool groups_run_series(struct groups *groups, const struct job *jobs, size_t count,
                       struct job_result *results, struct error *err);

/* Returns once the job has started. The group is borrowed until group_finish, which must follow a
 * success. */
bool group_start(struct groups *groups, const struct job *job, const struct group_options *options,
                 struct group **out, struct error *err);
/* Sleeps until its first process ends or `deadline` passes; `running` tells which. */
bool group_wait(const struct groups *groups, struct group *group, double deadline,
                struct error *err);
/* Kills the job if it still runs, with JOB_TIMED_OUT as its result. */
bool group_stop(const struct groups *groups, struct group *group, struct error *err);
/* Kills whatever is left, and frees the group for another job. */
void group_finish(struct groups *groups, struct group *group);

/* Gives an idle keeper a cgroup, to learn whether that works here. */
bool groups_try_cgroup(struct groups *groups, struct error *err);
/* Sleeps until `fd` is readable (*ready) or `deadline` passes; fails if the controller has gone. */
bool groups_await(const struct groups *groups, int fd, double deadline, bool *ready,
                  struct error *err);
/* Borrowed, or NULL. */
struct group *groups_find(const struct groups *groups, const char *name);
void groups_release(struct groups *groups);
