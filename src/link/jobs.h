/* Jobs on the agent's machine. A job that cannot start is an error (ERROR_STATE if a switch was
 * refused); one that fails is a result. The caller releases results. */
#pragma once

#include <sys/types.h>

#include "link/link.h"
#include "protocol/job.h"
#include "protocol/turns.h"

/* Runs `count` jobs to their end, and kills what they leave behind. Any that is not run is
 * JOB_RUNNING. `turns` and `overall` may be NULL. */
bool link_run(struct link *link, const struct job *jobs, size_t count, const struct turns *turns,
              struct job_result *results, struct turns_result *overall, struct error *err);
/* Its two halves, as link_send and link_receive. */
bool link_begin_run(struct link *link, const struct job *jobs, size_t count,
                    const struct turns *turns, struct error *err);
bool link_end_run(struct link *link, const struct job *jobs, size_t count,
                  struct job_result *results, struct turns_result *overall, struct error *err);

/* Runs one untimed job. Unless it exits with 0, fails with the end of its output. */
bool link_run_step(struct link *link, const struct job *job, struct error *err);
/* Fails with how `job` ended and the end of its output, unless it succeeded. */
bool link_require_success(struct link *link, const struct job *job, const struct job_result *result,
                          struct error *err);
/* Adds the last lines of a file to an error; always false. */
bool link_add_log_tail(struct link *link, const char *path, struct error *err);

/* A service is a named job and all its descendants, daemons too, until link_kill. */
bool link_spawn(struct link *link, const char *name, const struct job *job, struct error *err);
/* Waits for its first process, up to `timeout_s`, which may be 0. JOB_RUNNING if it still runs. */
bool link_wait(struct link *link, const char *name, double timeout_s, struct job_result *out,
               struct error *err);
bool link_freeze(struct link *link, const char *name, bool frozen, struct error *err);
/* So far, of living and ended processes. Times are exact in sum, and split to within 5 ms for each
 * living process. Context switches leave out threads that have ended, so they can go down. */
bool link_usage(struct link *link, const char *name, struct job_usage *out, struct error *err);
/* Adds each distinct task state among its living threads, and counts the threads. */
bool link_thread_states(struct link *link, const char *name, struct strlist *out, uint32_t *threads,
                        struct error *err);
/* The process whose descendants are the service. */
bool link_service_root(struct link *link, const char *name, pid_t *out, struct error *err);
/* Thaws it, sends `signal` to its first process, waits up to `grace_s`, kills whatever is left and
 * forgets the name. An unknown name is fine. */
bool link_kill(struct link *link, const char *name, int signal, double grace_s, struct error *err);
/* Its two halves, as link_send and link_receive; the second takes what is left of the grace. */
bool link_begin_kill(struct link *link, const char *name, int signal, double grace_s,
                     struct error *err);
bool link_end_kill(struct link *link, double grace_s, struct error *err);
