/* A process as /proc/PID/stat gives it, for both programs. */
#pragma once

#include <sys/types.h>

#include "protocol/cpu_split.h"
#include "protocol/job.h"

struct process {
    pid_t pid, parent, group;
    char state; /* of its first thread, as ps shows it */
    uint32_t threads;
    uint64_t user_ticks, sys_ticks;
    struct job_usage children; /* times and faults of those that it has reaped */
    uint64_t minor_faults, major_faults;
    bool is_kernel_thread;
    char name[PROCESS_NAME_SIZE];
};

/* False if the text is cut short, or the process is dead. */
bool process_parse(const char *stat, pid_t pid, struct process *out);
double process_tick_s(void);
