#include "protocol/process_stat.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

double process_tick_s(void)
{
    return 1 / (double)sysconf(_SC_CLK_TCK);
}

bool process_parse(const char *stat, pid_t pid, struct process *out)
{
    /* Columns as proc(5) numbers them. */
    enum {
        PPID = 4,
        PGRP,
        FLAGS = 9,
        MINFLT,
        CMINFLT,
        MAJFLT,
        CMAJFLT,
        UTIME,
        STIME,
        CUTIME,
        CSTIME,
        THREADS = 20
    };
    const uint64_t kernel_thread_flag = 0x00200000;
    uint64_t column[THREADS + 1];

    /* The name before the columns may hold anything, even a parenthesis. */
    const char *name = strchr(stat, '(');
    char *at = name ? strrchr(name, ')') : NULL;
    if (!at || strlen(at) < 4)
        return false;
    const int name_size = (int)(at - name - 1);
    const char state = at[2];
    at += 3;
    for (size_t i = PPID; i <= THREADS; i++)
        column[i] = strtoull(at, &at, 10);
    *out = (struct process){
        .pid = pid,
        .parent = (pid_t)column[PPID],
        .group = (pid_t)column[PGRP],
        .state = state,
        .threads = (uint32_t)column[THREADS],
        .user_ticks = column[UTIME],
        .sys_ticks = column[STIME],
        .minor_faults = column[MINFLT],
        .major_faults = column[MAJFLT],
        .children = {.user_s = (double)column[CUTIME] * process_tick_s(),
                     .sys_s = (double)column[CSTIME] * process_tick_s(),
                     .minor_faults = column[CMINFLT],
                     .major_faults = column[CMAJFLT]},
        .is_kernel_thread = column[FLAGS] & kernel_thread_flag,
    };
    snprintf(out->name, sizeof out->name, "%.*s", name_size, name + 1);
    return state != 'X';
}
