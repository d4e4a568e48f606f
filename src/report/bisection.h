/* What `ktoll bisect` found, for the report of its last experiment. */
#pragma once

#include "analysis/verdict.h"
#include "base/strlist.h"

enum step_result { STEP_GOOD, STEP_BAD, STEP_SKIPPED };

/* One commit against the good one. */
struct bisect_step {
    char *commit, *subject;
    enum step_result result;
    uint32_t rounds;
    struct judgement judgement; /* of its costliest case */
    char *reason;               /* for a skip; else NULL */
};

/* Owns what it holds. All zeros is empty. */
struct bisection {
    VEC(struct bisect_step) steps;
    char *commit, *subject;    /* the first bad one; NULL if there is no telling */
    bool is_confirmed;         /* it fails the gate against its own parent too */
    struct strlist candidates; /* where skipped commits leave several */
};

const char *step_result_name(enum step_result result);
void bisect_step_release(struct bisect_step *step);
void bisection_release(struct bisection *bisection);
