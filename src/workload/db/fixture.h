/* The `set_up` and `tear_down` of a database workload. */
#pragma once

#include "workload/db/db.h"

/* Leaves a `struct db` in fixture->state, with the data loaded and no server running. */
bool db_set_up(struct workload_fixture *fixture, const struct db_params *params,
               const struct db_needs *needs, struct error *err);
void db_tear_down(struct workload_fixture *fixture);
/* For `pace`: a case with whole trials of `whole_s`, and in turns of `in_turns_s`; 0 takes none. */
void db_pace(const struct db_params *params, double whole_s, double in_turns_s,
             const struct pace_ground *ground, struct workload_pace *out);
