/* One host's share of an experiment. Only this file and run.c see all of it. */
#pragma once

#include "rounds/machine/verify.h"
#include "rounds/rounds.h"
#include "rounds/visit/fixture.h"

struct host {
    /* Set by the caller; borrowed. */
    const struct spec *spec;
    const struct plan *plan;
    struct store *store;
    const struct observer *observer;
    uint32_t index;

    struct connection connection;
    struct host_record record;
    struct round_means means;
    struct stopping stopping;
    struct switching switching;
    struct fixtures fixtures;
    struct verifier verifier;
};

/* Recalls the host from the store and opens its target; touches no machine. */
bool host_open(struct host *host, struct error *err);
/* Runs its rounds to their end, and then puts the machine back, whatever happened. */
bool host_run(struct host *host, struct error *err);
/* After host_open, even a failed one. */
void host_release(struct host *host);

/* Whether a run has begun there and has not put the target back. */
bool host_is_in_use(const struct host_record *record);
