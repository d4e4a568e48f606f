/* One thread's process switches, read from the text of protocol/task_state.h. */
#pragma once

#include "mitigation/snapshot/snapshot.h"
#include "mitigation/state/finding.h"

enum task_position {
    TASK_UNKNOWN,
    TASK_NOT_AFFECTED,
    TASK_ALWAYS_OFF,
    TASK_ALWAYS_ON,
    TASK_OFF, /* from here on, each thread has its own */
    TASK_ON,
    TASK_FORCED, /* on, for good; so is any seccomp filter */
};

/* By the thread's status file, or else by what prctl answered. */
enum task_position task_position(const char *task_state, enum process_switch which);
/* By what prctl answered alone: for a job, that was at its start. */
enum task_position task_position_asked(const char *task_state, enum process_switch which);
bool task_is_protected(enum task_position position);
/* -1 where the kernel does not count them. */
long task_filter_count(const char *task_state);
/* The kernel's words; new. */
char *task_evidence(const char *task_state, enum process_switch which);

/* ON or OFF for a thread in that position, on a machine with that finding; else UNKNOWN. */
enum state task_effective_state(const struct finding *finding, enum task_position position);
/* The position that a new process starts in. */
enum task_position task_inherited(const struct snapshot *snapshot, enum process_switch which);
