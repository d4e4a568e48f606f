/* Where a machine's CPU time went during a stretch of time. */
#pragma once

#include "protocol/message.h"

enum { PROCESS_NAME_SIZE = 16 };

/* All zeros is none measured. */
struct cpu_split {
    double capacity_s; /* the stretch, times the machine's CPUs */
    double own_s; /* to the agent, its jobs and servers, and the kernel's threads that serve them */
    double foreign_s; /* to the other processes and kernel threads */
    /* To tasks that are hidden from the agent, or left no record. It is the rest of a total that
     * is kept by the tick, so it can be negative. */
    double unseen_s;
    char busiest[PROCESS_NAME_SIZE]; /* of the foreign ones */
    double busiest_s;
    uint32_t stretches; /* that were added up */
};

void cpu_split_add(struct cpu_split *sum, const struct cpu_split *more);
/* foreign_s, and as much of unseen_s as the ticks cannot account for. */
double cpu_split_foreign_s(const struct cpu_split *split);
/* Appends ", most of all 'NAME'", or nothing if no task that has a name stands out. */
void cpu_split_name_busiest(const struct cpu_split *split, struct buf *out);

void wire_add_cpu_split(struct message *message, const struct cpu_split *split);
struct cpu_split wire_take_cpu_split(const struct message *message);
