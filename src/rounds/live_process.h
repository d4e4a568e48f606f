/* What a process on this machine does in a while, as far as that shows without stopping it. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/strlist.h"

/* Over all its threads, and without its children, but for the system calls of those that it starts
 * meanwhile. Owns its strings. */
struct live_process {
    char *name;
    struct strlist threads; /* each one's state, as in protocol/task_state.h */
    double seconds;
    /* For each second; NAN if unknown. */
    double cpu_s, syscalls, context_switches, page_faults;
};

/* ERROR_USAGE if there is no such process. Release `out` even then. */
bool live_process_watch(pid_t pid, double seconds, struct live_process *out, struct error *err);
void live_process_release(struct live_process *process);
