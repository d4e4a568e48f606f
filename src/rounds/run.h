/* Running an experiment on all its targets. */
#pragma once

#include "rounds/machine/switching.h"
#include "spec/plan.h"
#include "store/store.h"

/* Carries on from whatever `store` holds until every host has stopped. A host that fails does not
 * stop the others: it gets a warning, and its error is returned in the end. */
bool experiment_run(const struct spec *spec, const struct plan *plan, struct store *store,
                    const struct observer *observer, struct error *err);

/* Whether a target could not be put back, so that a resume has work even with no visit kept. */
bool experiment_left_traces(const struct spec *spec, struct store *store);

/* A target as it is, with nothing changed or measured. A guest is booted once for this. */
struct survey {
    char *host;
    struct snapshot found;
    struct switches_offered offered;
    double enter_s; /* what reaching it took */
};

bool experiment_survey(const struct spec *spec, size_t target_index,
                       const struct observer *observer, struct survey *out, struct error *err);
void survey_release(struct survey *survey);
