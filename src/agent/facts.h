/* Facts about the agent's machine, and the agent's own place on it. */
#pragma once

#include <sched.h>
#include <stdbool.h>

/* New; empty if the kernel does not say. */
char *facts_boot_id(void);
/* True under QEMU's software emulation, where it can be told: on x86. */
bool facts_is_emulated(void);
/* CPU seconds that processes have used since boot, by the tick. */
double facts_busy_s(void);
/* And those that were idle while a process waited for a disk. */
double facts_disk_wait_s(void);

/* The CPUs that the agent was started on. */
const cpu_set_t *facts_cpus(void);
/* Keeps the agent on the last CPU of a job's list, where NULL stands for facts_cpus. */
void facts_pin_agent(const char *job_cpus);
void facts_unpin_agent(void);
