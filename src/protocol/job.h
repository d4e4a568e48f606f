/* A job: one process tree that the agent starts, and what became of it. */
#pragma once

#include <stdint.h>

#include "base/strlist.h"

enum process_switch {
    SWITCH_STORE_BYPASS,
    SWITCH_INDIRECT_BRANCH,
    SWITCH_SECCOMP,
    SWITCH_SECCOMP_ARGS, /* the sandboxes begin here */
    SWITCH_LANDLOCK,
    SWITCH_CORE_SCHED,
    SWITCH_SHADOW_STACK,
    PROCESS_SWITCH_COUNT,
};

static inline bool switch_is_sandbox(enum process_switch which)
{
    return which >= SWITCH_SECCOMP_ARGS;
}

/* ON always means protected. */
enum switch_position { SWITCH_INHERIT, SWITCH_OFF, SWITCH_ON };

/* Of a longer output, only this much at each end is sure to be kept. */
enum { JOB_OUTPUT_KEPT = 32 << 20 };

/* Owns its strings. All zeros, plus argv, is a job with the agent's own settings. */
struct job {
    struct strlist argv; /* argv[0] is looked up on the job's PATH */
    struct strlist env;  /* NAME=VALUE on top of the agent's environment; a bare NAME removes it */
    char *dir;           /* working folder */
    char *input;         /* file for standard input; NULL is /dev/null */
    char *output;        /* file, made anew, for both output streams; NULL is /dev/null */
    char *cpus;          /* CPU list */
    uint32_t uid, gid;   /* with uid above 0, an agent that is root drops to these */
    uint64_t open_files; /* raise the limit to this */
    double timeout_s;    /* of its own running time; 0 is none */
    enum switch_position switches[PROCESS_SWITCH_COUNT];
    char *filter;          /* that of SWITCH_SECCOMP_ARGS, as in protocol/filter.h; or NULL */
    uint32_t fixed_layout; /* if not 0, its addresses are not randomised */
    /* For a whole run: if not 0, a full disk fails the job, and cannot cut `output` unseen. */
    uint32_t output_is_read;
    /* For TURNS_SLICED; either may be NULL. */
    char *service;   /* frozen and thawed with the job; it must be frozen before, and is after */
    char *starts_at; /* the job's clock starts when this text appears in its output */
};

/* Of a whole process tree. */
struct job_usage {
    double user_s, sys_s;
    uint64_t max_rss_bytes; /* of its largest process */
    uint64_t voluntary_switches, involuntary_switches;
    uint64_t minor_faults, major_faults;
    uint64_t read_bytes; /* fetched from storage */
    /* Of a job that has ended. */
    uint64_t bytes_in, bytes_out; /* through read, write and their kin */
    uint64_t output_bytes;
};

enum job_end { JOB_RUNNING, JOB_EXITED, JOB_SIGNALLED, JOB_TIMED_OUT };

/* Owns task_state. */
struct job_result {
    enum job_end end;
    int status;    /* the exit status, or the signal */
    double wall_s; /* its own turns only, when it took turns */
    double units;  /* of work, as a paced worker reported them */
    struct job_usage usage;
    uint32_t leftovers; /* processes still alive when its first process ended */
    double waiting;     /* watched or sliced: the share of the time with no thread runnable */
    double overlapping; /* watched: and with more than one */
    uint32_t outsiders; /* watched: above 0 if it talked to a program that is not the agent's */
    char *task_state;   /* of its first process: see task_state.h */
};

bool job_succeeded(const struct job_result *result);
void job_release(struct job *job);
void job_result_release(struct job_result *result);
