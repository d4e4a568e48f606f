/* About how long a run will take on one target, worked out before any workload has run. */
#pragma once

#include "rounds/run.h"

/* Borrows all of it. */
struct forecast_ground {
    const struct spec *spec;
    const struct plan *plan;
    const char *address;
    const struct switching
        *switching; /* NULL, as is the next, while kernels are still to be built */
    const struct survey *survey;
};

enum boot_source { BOOTS_NONE, BOOTS_MEASURED, BOOTS_ASSUMED, BOOTS_BY_HAND };

struct forecast {
    double seconds;   /* until the rounds or the budget are used up */
    double soonest_s; /* if the precision is met at the first check; else as above */
    double round_s;
    uint32_t rounds;
    bool fills_budget, exceeds_budget;
    bool has_open_trials, has_known_trials; /* of unknown length, and of known */
    enum boot_source boot_source;
    double boot_s;
    size_t boots;
};

/* A trial whose length only a run can tell is taken to last `open_trial_s`. */
struct forecast forecast_make(const struct forecast_ground *ground, double open_trial_s);
/* Adds what takes time, and is in no forecast: "loading the database". */
void forecast_omissions(const struct forecast_ground *ground, struct strlist *out);
