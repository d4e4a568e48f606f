/* How the jobs of one trial share the machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/random.h"
#include "protocol/cpu_split.h"

enum turn_style {
    /* One job after another, left alone, until one fails. Of several, only that one's output is
     * written to its file. */
    TURNS_WHOLE,
    TURNS_WATCHED, /* one job, sampled for waiting; its timing is disturbed */
    TURNS_SLICED,  /* each is frozen while another runs */
    TURNS_PACED,   /* each does a turn when asked: see pace.h */
};

enum freezer { FREEZER_AUTO, FREEZER_CGROUP, FREEZER_SIGNALS };

/* All zeros is one whole run. */
struct turns {
    enum turn_style style;
    double slice_s;       /* sliced */
    enum freezer freezer; /* sliced */
    uint32_t count;       /* paced: turns for each job */
    uint64_t seed;        /* of the order of turns */
};

struct turns_result {
    double machine_busy_s; /* the machine's CPU time meanwhile, by the tick; less any watching */
    enum freezer freezer;  /* the one that was used */
    bool escaped;          /* a process went on while its tree was frozen: the times are void */
    bool stalled;          /* a job waited for seconds, perhaps for a frozen one: likewise */
    struct cpu_split cpu;
    double disk_wait_s; /* CPU time that was idle for a disk meanwhile, by the tick */
};

/* Replaces the last cycle's `order` with a fresh one, so that no job always follows the same one,
 * and none goes twice in a row. Returns the length of its turns, which is uneven from cycle to
 * cycle, so that periodic noise cannot keep hitting one job. */
double turns_draw_cycle(const struct turns *turns, struct random *random, uint32_t *order,
                        size_t count);
