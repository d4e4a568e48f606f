/* Which functions a difference lies in. */
#pragma once

#include "analysis/estimate.h"
#include "model/dataset.h"

/* Per unit of work. */
struct profile_row {
    const char *name; /* borrowed from the dataset; static for a total */
    double baseline, variant;
    struct estimate difference;
};

struct profile {
    uint32_t case_index, variant;
    size_t replicates;
    struct profile_row kernel, user;
    /* Those whose intervals, which hold jointly, leave out zero; the largest difference first. */
    VEC(struct profile_row) functions;
};

/* Owns its arrays. All zeros is empty. */
struct profiles {
    VEC_FIELDS(struct profile);
};

/* One for each case and variant that has a profile in common with the baseline. */
void profiles_build(const struct dataset *data, uint32_t baseline, struct profiles *out);
void profiles_release(struct profiles *profiles);
