/* A probe that is set up, and its timed turns. */
#pragma once

#include "agent/probes/probe.h"
#include "protocol/pace.h"

/* Start from all zeros, plus the first three fields. */
struct runner {
    const struct probe *probe;
    bool lead_in;     /* each turn begins with some untimed operations, to warm the CPU again */
    double extra_pct; /* see PROBE_EXTRA_WORK_VARIABLE */
    double extra_owed;
    bool is_set_up;
    struct rig rig;
};

bool runner_start(struct runner *runner, struct error *err);
bool runner_turn(struct runner *runner, uint64_t operations, struct pace_record *out,
                 struct error *err);
/* How many operations fill a turn of about `seconds`. */
bool runner_calibrate(struct runner *runner, double seconds, uint64_t *operations,
                      struct error *err);
void runner_release(struct runner *runner);
