/* An untimed whole run in which the agent looks at the job: how much it waits, and whether it
 * leaves its work to a server that no process switch reaches. */
#pragma once

#include "rounds/visit/joint_trial.h"

/* Notes such a server. The result stays in `joint`, which the caller releases. */
bool watched_run(struct joint_trial *joint, struct visit *visit, size_t case_index,
                 struct error *err);
/* Whether a warm-up should be one. */
bool watched_run_is_due(const struct visit *visit, size_t case_index);
/* Whether the timed trials call for one although there was no warm-up. */
bool watched_run_is_urgent(const struct visit *visit, size_t case_index);

/* An untimed run that warns of the calls that a seccomp profile denies, and the case survives. */
bool denials_are_due(const struct visit *visit);
bool denials_look(struct visit *visit, size_t case_index, struct error *err);
