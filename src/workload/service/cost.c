#include "workload/service/cost.h"

#include <math.h>

#include "base/text.h"

static double minus(double a, double b)
{
    return fmax(a - b, 0);
}

/* The sum is exact but its split is by the tick, so a part that falls short comes off the other. */
static struct cpu_time cpu_minus(struct cpu_time a, struct cpu_time b)
{
    const double total = minus(a.user_s + a.sys_s, b.user_s + b.sys_s);
    const double user = fmin(minus(a.user_s, b.user_s), total);

    return (struct cpu_time){user, total - user};
}

struct service_cost cost_minus(struct service_cost a, struct service_cost b)
{
    return (struct service_cost){cpu_minus(a.server, b.server), cpu_minus(a.client, b.client),
                                 minus(a.misses, b.misses), minus(a.disk_bytes, b.disk_bytes),
                                 minus(a.page_faults, b.page_faults)};
}

void cost_add_amount(struct readings *out, const char *name, const char *unit, double value)
{
    readings_add(out, &(struct metric){.name = name, .unit = unit, .can_be_zero = true}, value);
}

void cost_add_cpu(struct readings *out, const char *side, struct cpu_time cpu, double units)
{
    SCOPED(mem_free) char *user = text_format("%s_user", side);
    SCOPED(mem_free) char *sys = text_format("%s_sys", side);

    cost_add_amount(out, user, "s", cpu.user_s / units);
    cost_add_amount(out, sys, "s", cpu.sys_s / units);
}

bool cost_client_is_saturated(const struct service_cost *cost, double wall_s, unsigned cpus)
{
    const double busy = (cost->client.user_s + cost->client.sys_s) / wall_s;

    return (busy > 0.9 && busy < 1.05) || busy > 0.9 * cpus;
}
