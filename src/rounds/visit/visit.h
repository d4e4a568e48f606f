/* One fresh entry into a variant, for one fixture: its folder, its servers and its proofs. */
#pragma once

#include "rounds/schedule.h"
#include "rounds/visit/fixture.h"

struct visit {
    /* Set by the caller; borrowed. */
    struct fixture *fixture;
    struct connection *connection;
    struct visit_record *record;
    const struct half_round *half;
    struct random *random; /* shared by the visits that are made together */

    /* Owned from visit_open to visit_close. */
    struct workload_visit workload;
    char *dir;
    bool workload_opened, set_up;
    bool frozen;     /* its services */
    bool has_failed; /* the error is its own, and not another visit's */
};

/* Makes its folder, and starts its server without waiting. visit_close must follow, even after a
 * failure. */
bool visit_begin(struct visit *visit, size_t slot, struct error *err);
bool visit_open(struct visit *visit, struct error *err);
/* Does all that it can. `ok` is how the visit went; the first failure stays in `err`. */
bool visit_close(struct visit *visit, bool ok, struct error *err);

/* Adds to its failure what the variant may have had to do with it. Yields false. */
bool visit_explain(struct visit *visit, struct error *err);

/* Stops or continues its services, or its whole guest. Once continued, it is the visit that its
 * fixture's link leads to. */
bool visit_freeze(struct visit *visit, bool frozen, struct error *err);
/* Leaves only visits[index] running. */
bool visits_give_turn(struct visit *visits, size_t count, size_t index, struct error *err);

/* These add to the visit's proofs, and fail with ERROR_STATE on a contradiction. */
bool visit_verify_task(struct visit *visit, const char *task_state, struct error *err);
bool visit_verify_services(struct visit *visit, struct error *err);

/* The first variant that does the same work as this visit's, and so can stand in for it in a
 * warm-up or a check. */
uint32_t visit_look_alike(const struct visit *visit);

struct work_done *visit_work(const struct visit *visit, size_t case_index);
struct turn_check *visit_turn_check(const struct visit *visit, size_t case_index);
