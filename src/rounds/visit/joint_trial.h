/* One trial of one case, for one visit or for several that take turns. */
#pragma once

#include "rounds/visit/visit.h"

/* Borrows the visits; owns the rest. Index i everywhere belongs to visits[i]. */
struct joint_trial {
    struct visit *visits;
    size_t count, case_index;
    size_t prepared; /* the first so many visits are owed the steps after the trial */
    struct trial *trials;
    struct job_result *results;
    struct turns turns;
    struct turns_result overall;
    double units;        /* of work, in the last job that was read */
    double instructions; /* where the target counts them */
    struct hits hits;    /* likewise, with --profile */
    bool is_wrapped;     /* its first process is the agent's, whose state proves nothing */
};

/* Runs the steps before the trial, and has the workload describe it. Release it even on failure. */
bool joint_trial_prepare(struct joint_trial *joint, struct visit *visits, size_t count,
                         size_t case_index, struct error *err);
/* Paced workers and guests take their turns whatever `style` is. A job that fails is no failure
 * yet. */
bool joint_trial_run(struct joint_trial *joint, enum turn_style style, double slice_s,
                     struct error *err);
/* After a run in turns: NULL, or why its times mean nothing; static. */
const char *joint_trial_void_because(const struct joint_trial *joint);
/* Checks, verifies and reads each job, and runs the steps after it. With `number` above 0 the
 * readings are recorded as that trial. */
bool joint_trial_finish(struct joint_trial *joint, uint32_t number, struct error *err);
/* Instead of joint_trial_finish, for one that is void: only the steps after it. The calls
 * above run those themselves when they fail. */
bool joint_trial_abandon(struct joint_trial *joint, struct error *err);
void joint_trial_release(struct joint_trial *joint);

/* All of that, for one whole run or for paced workers. */
bool joint_trial_do(struct visit *visits, size_t count, size_t case_index, uint32_t number,
                    struct error *err);

struct series_entry {
    struct visit *visit;
    uint32_t number;
};

/* Whole runs one after another in a single request, which spares each a round trip. */
bool trials_run_in_series(const struct series_entry *entries, size_t count, size_t case_index,
                          struct error *err);
