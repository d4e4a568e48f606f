/* QEMU's machine protocol (QMP), for pinning vCPUs, pausing, and counting instructions. */
#pragma once

#include <sched.h>
#include <stdint.h>

#include "base/error.h"

struct monitor;

/* Borrows the descriptor. */
bool monitor_open(int fd, struct monitor **out, struct error *err);
/* Gives each vCPU one of `cpus`, in order. Not after monitor_follow_marks. */
bool monitor_pin_vcpus(struct monitor *monitor, const cpu_set_t *cpus, struct error *err);
/* Returns once it has taken effect, even after Ctrl-C. Not after monitor_follow_marks. */
bool monitor_set_paused(struct monitor *monitor, bool paused, struct error *err);

/* From now on, whenever the guest pauses itself, a thread reads the counter and resumes it. It also
 * keeps *is_between_marks at 0 or 1, unless that is NULL. */
bool monitor_follow_marks(struct monitor *monitor, uint64_t *is_between_marks, struct error *err);
/* Marks pair up as start and end. */
struct instruction_count {
    uint64_t marks;
    uint64_t instructions; /* within the pairs */
};
/* Since the last call. */
struct instruction_count monitor_take_count(struct monitor *monitor);

/* NULL is fine. */
void monitor_close(struct monitor *monitor);
