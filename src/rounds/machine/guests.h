/* The variants' guests, up together on the same host CPUs. All but one are paused at any time. */
#pragma once

#include "rounds/machine/connection.h"

/* Owns the connections. All zeros is none. */
struct guests {
    struct connection *items;
    size_t count;
};

/* Leaves `parent`, and gives each of `count` guests a copy of its disk. None is booted yet.
 * guests_close must follow, even after a failure. */
bool guests_open(struct guests *guests, struct connection *parent, size_t count, struct error *err);
/* `failure` may be NULL; it may gain a cause. */
void guests_close(struct guests *guests, struct error *failure);

/* As link_run, for one job in each guest. The guests must be paused, and are so afterwards. Each
 * job is timed by its own guest's clock. */
bool guests_run(struct connection *const *guests, const struct job *jobs, size_t count,
                const struct turns *turns, struct job_result *results, struct turns_result *overall,
                struct error *err);
