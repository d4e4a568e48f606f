/* What a server and its client spent on a trial. */
#pragma once

#include "model/metric.h"

struct cpu_time {
    double user_s, sys_s;
};

/* Of a server that ktoll did not start, only the client's time and the misses are known. */
struct service_cost {
    struct cpu_time server, client;
    double misses;     /* pages that the server did not find in its cache */
    double disk_bytes; /* that the kernel read from storage for it */
    double page_faults;
};

/* Each field stops at zero. */
struct service_cost cost_minus(struct service_cost a, struct service_cost b);

/* Whether the client filled one CPU, or all, and so may have set the pace. */
bool cost_client_is_saturated(const struct service_cost *cost, double wall_s, unsigned cpus);

/* A figure that explains the primary one, and may be zero. */
void cost_add_amount(struct readings *out, const char *name, const char *unit, double value);
/* SIDE_user and SIDE_sys, in seconds for each unit of work. */
void cost_add_cpu(struct readings *out, const char *side, struct cpu_time cpu, double units);
