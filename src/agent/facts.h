/* Facts about the agent's machine, and the agent's own place on it. */
#pragma once

#include <sched.h>
#include <stdbool.h>

/* New; empty if the kernel does not say. */
char *facts_boot_id(void);
/* True under QEMU's software emulation, where it can be told: on x86. */
bool facts_is_emulated(void);

/* CPU seconds of the whole machine since boot, by the tick. */
struct machine_time {
    double busy_s;      /* used by processes */
    double disk_wait_s; /* idle while a process waited for a disk */
};

struct machine_time facts_machine_time(void);

/* The CPUs that the agent was started on. */
const cpu_set_t *facts_cpus(void);
/* Keeps the agent on the last CPU of a job's list, where NULL stands for facts_cpus. */
void facts_pin_agent(const char *job_cpus);
void facts_unpin_agent(void);
