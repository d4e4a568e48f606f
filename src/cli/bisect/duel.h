/* One commit against another, until the gate decides. Each attempt is a results file in the
 * bisection's folder, so a repeat reads or resumes it. */
#pragma once

#include "base/error.h"
#include "model/dataset.h"
#include "report/bisection.h"
#include "report/options.h"

enum { DUEL_NAME_SIZE = 12 }; /* the start of a commit's id, which names its variant */

/* Borrows everything. */
struct duel {
    const struct strlist *words; /* options of `run`, without variants */
    const char *folder;
    const char *baseline_name, *baseline, *commit;
    bool is_final; /* it may be profiled, and has layouts that no step had */
};

/* Fills in all of `step` but its commit and subject, and replaces `data` with the last attempt. An
 * undecided gate is STEP_SKIPPED, and a build, boot or workload that fails is an error. */
bool duel_decide(const struct duel *duel, struct bisect_step *step, struct dataset *data,
                 struct error *err);
