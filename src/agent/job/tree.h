/* The descendants of a process, found through /proc. Not every kernel lists a task's children, so
 * this goes by each process's parent. */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "protocol/cpu_split.h"
#include "protocol/job.h"
#include "protocol/process_stat.h"

/* False if the process has gone. */
bool process_read(pid_t pid, struct process *out);

struct pids {
    VEC_FIELDS(pid_t);
};

/* Adds the numbers among the names in a folder, ascending. */
void list_pids(const char *folder, struct pids *out);
void pids_release(struct pids *pids);

/* Set `root`, and scan as often as needed. Owns its arrays. */
struct tree {
    pid_t root;
    VEC(struct process) members;     /* without the root */
    VEC(pid_t) strangers;            /* ascending; known to be outside, so later scans skip them */
    pid_t busy_process, busy_thread; /* the one that was last found runnable */
};

struct inodes {
    VEC_FIELDS(uint64_t);
};

void inodes_release(struct inodes *inodes);

void tree_scan(struct tree *tree);
/* Spares the first scan what that of `whole`, a tree that holds this one, has ruled out. */
void tree_learn_strangers(struct tree *tree, const struct tree *whole);
void tree_release(struct tree *tree);

/* Of the last scan. */
uint32_t tree_runnable_threads(struct tree *tree);
/* Much quicker: looks only at the last of those. */
bool tree_is_still_busy(const struct tree *tree);
/* Adds the members' open sockets. */
void tree_sockets(const struct tree *tree, struct inodes *out);
void tree_signal(const struct tree *tree, int signal_number);
void tree_add_usage(const struct tree *tree, struct job_usage *usage);
/* Adds each distinct task state, and returns the number of living threads. */
uint32_t tree_thread_states(const struct tree *tree, struct strlist *out);

/* Stops or continues every member, whatever its process group. */
void tree_freeze(struct tree *tree, bool frozen);

/* Kills and reaps the descendants of the calling process, which is a subreaper, and returns how
 * many were alive. `usage` (or NULL) gains theirs. */
uint32_t tree_end_descendants(struct job_usage *usage);

void usage_add_rusage(struct job_usage *usage, const struct rusage *more);
/* Sets bytes_in and bytes_out to those of all the children that the caller has ever reaped. */
void usage_read_reaped_io(struct job_usage *usage);
