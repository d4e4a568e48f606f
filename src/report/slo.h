/* --slo METRIC=LIMIT: each variant's own level, held against a limit. */
#pragma once

#include "analysis/trial_set.h"
#include "base/error.h"

/* Owns its strings. */
struct slo {
    char *metric, *as_typed;
    double limit;
    const char *unit; /* static; empty for a bare number */
};

enum slo_result { SLO_KEPT, SLO_BROKEN, SLO_UNDECIDED };

/* One limit, in one case and variant. Borrows. */
struct slo_check {
    const struct slo *slo;
    const struct trial_set *trial_set;
    struct estimate level; /* the intervals of all checks hold jointly */
    enum slo_result result;
    const char *obstacle; /* static; why its interval does not count at all; or NULL */
};

/* All zeros is empty. */
struct slos {
    VEC(struct slo) limits;
    VEC(struct slo_check) checks;
};

/* Adds one. ERROR_USAGE. */
bool slos_add(struct slos *slos, const char *text, struct error *err);
/* The first that no case has, borrowed; or NULL. */
const struct slo *slos_find_unmeasured(const struct slos *slos);
/* As in JSON. */
const char *slo_result_name(enum slo_result result);
void slos_release(struct slos *slos);
