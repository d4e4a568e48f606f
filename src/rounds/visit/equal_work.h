/* Two times can be compared only if the same work was done in both. This tells where it was not. */
#pragma once

#include "model/metric.h"
#include "model/notes.h"
#include "protocol/job.h"
#include "spec/spec.h"

enum work_sign { WORK_OUTPUT, WORK_READ, WORK_WRITTEN, WORK_SYSCALLS, WORK_SIGN_COUNT };

struct running_mean {
    uint32_t count;
    double mean, squares; /* the second of the deviations */
};

/* Of one variant in one case, over its trials. All zeros is empty. */
struct work_done {
    struct running_mean signs[WORK_SIGN_COUNT];
};

void running_mean_add(struct running_mean *running, double value);
/* Of the mean; 0 below two values. */
double running_mean_error(const struct running_mean *running);

void work_add_trial(struct work_done *done, const struct job_usage *usage);
void work_add_counts(struct work_done *done, const struct readings *readings);

/* Notes the first sign in which a variant differs from the first, once each has `least` trials.
 * `done` has one for each variant. True if it did. */
bool work_note_unequal(const struct work_done *done, const struct spec *spec, uint32_t least,
                       size_t case_index, const char *case_name, struct notes *notes);
/* Whether two runs of the same job read and wrote the same, near enough. */
bool work_is_same(const struct job_usage *one, const struct job_usage *other);
