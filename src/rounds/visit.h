/* A batch's visits to one fixture: open, warm up, trials, close. */
#pragma once

#include "rounds/batch.h"

/* One that is open. Owns `dir` and the list of services; borrows the rest. */
struct visit {
    struct batch *batch;
    struct fixture *fixture;
    struct visit_record *record;
    struct workload_visit workload;
    char *dir;
    bool workload_opened, set_up;
    bool frozen; /* its services */
};

/* Whether the variants are open together at this fixture, instead of one after another. */
bool visits_take_turns(const struct host *host, const struct fixture *fixture);
bool visit_fixture(struct batch *batch, struct fixture *fixture, struct error *err);

/* The first variant that does the same work as this visit's, and so can stand in for it in a
 * warm-up or a check. */
uint32_t visit_look_alike(const struct visit *visit);
