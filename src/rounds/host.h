/* One host's share of an experiment. */
#pragma once

#include "rounds/connection.h"
#include "rounds/fixture.h"
#include "rounds/rounds.h"
#include "spec/plan.h"
#include "store/store.h"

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
    struct recipe *recipes;      /* one for each variant */
    struct strlist knob_paths;   /* of all variants */
    bool boots;                  /* every visit is a boot of its own */
    bool can_coexist;            /* the variants differ only in their processes */
    struct snapshot seen;        /* of the machine that is entered */
    struct snapshot *first_seen; /* of each variant; empty until it has been visited */
    char *scratch;
    struct fixture *fixtures; /* one for each of the plan's groups */
    size_t fixtures_begun;    /* their set-up */
};

/* Recalls the host from the store and opens its target; touches no machine. */
bool host_open(struct host *host, struct error *err);
/* Runs its rounds to their end, and then puts the machine back, whatever happened. */
bool host_run(struct host *host, struct error *err);
/* After host_open, even a failed one. */
/* Whether a run has begun there and has not put the target back. */
bool host_is_in_use(const struct host_record *record);
void host_release(struct host *host);
