/* How a case is timed. This is the only place that decides it. */
#pragma once

#include "rounds/visit/fixture.h"

enum timing_method {
    TIMING_APART,       /* whole runs; a variant's visit is closed before the next is opened */
    TIMING_ALTERNATING, /* whole runs, in turn, of visits that are open together */
    TIMING_SLICED,      /* each variant's job is frozen while another runs */
    TIMING_PACED,       /* the workers take turns of their own accord */
    TIMING_SERVED,      /* as sliced, for a client with its server; whole trials go beside them */
    TIMING_GUESTS,      /* each variant's guest is paused while another runs */
};

struct timing {
    enum timing_method method;
    const char *reason; /* for whole runs; borrowed from the fixture, or static */
    double turn_s;
};

/* After the set-up: what the target and the run's past allow. `round` is the next one. */
void timing_begin(struct fixtures *fixtures, const struct target *target,
                  const struct host_record *record, bool has_samples, uint32_t round);
struct timing timing_choose(const struct fixture *fixture, size_t case_index);
/* Trials of the case in one visit. */
uint32_t timing_trials(const struct fixture *fixture, size_t case_index);
/* Whether any of its cases needs the variants' visits open at the same time. */
bool timing_needs_all_open(const struct fixture *fixture);
/* Running the case has shown that turns would mislead: it gets whole runs from `round` on. */
void timing_rule_out_turns(struct fixture *fixture, size_t case_index, uint32_t round,
                           const char *why);
/* Tells the report what was chosen, and why turns that were wanted were not taken. */
void timing_record(const struct fixtures *fixtures, struct host_record *record);
