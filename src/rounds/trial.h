/* One trial of one case, for one visit or for several that take turns. */
#pragma once

#include "rounds/visit.h"

/* Borrows the visits; owns the rest. Index i everywhere belongs to visits[i]. */
struct attempt {
    struct visit *visits;
    size_t count, case_index;
    size_t described;
    struct trial *trials;
    struct job_result *results;
    struct turns turns;
    struct turns_result overall;
    double units;        /* of work, in the last job that was read */
    double instructions; /* where the target counts them */
};

/* Runs the steps before the trial, and has the workload describe it. Release it even on failure. */
bool attempt_prepare(struct attempt *attempt, struct visit *visits, size_t count, size_t case_index,
                     struct error *err);
/* Paced workers take their turns whatever `style` is. A job that fails is no failure yet. */
bool attempt_run(struct attempt *attempt, enum turn_style style, double slice_s, struct error *err);
/* Checks, verifies and reads each job, and runs the steps after it. With `number` above 0 the
 * readings are recorded as that trial. */
bool attempt_finish(struct attempt *attempt, uint32_t number, struct error *err);
/* Instead of attempt_finish, for one that is void: only the steps after it. */
void attempt_abandon(struct attempt *attempt);
void attempt_release(struct attempt *attempt);

/* All of that for one visit, as a whole run. */
bool trial_run_alone(struct visit *visit, size_t case_index, uint32_t number, struct error *err);

/* Whether nothing has to happen between a fixture's trials. */
bool trials_can_run_in_series(const struct fixture *fixture);

struct series_entry {
    struct visit *visit;
    uint32_t number;
};

/* Whole runs one after another in a single request, which spares each a round trip. */
bool trials_run_in_series(const struct series_entry *entries, size_t count, size_t case_index,
                          struct error *err);
