/* When to stop: on a count, on precision or on the budget, and never on significance. The answer is
 * a function of the rounds' means alone, so a resumed run stops where an unbroken one would. */
#pragma once

#include <stdbool.h>

#include "rounds/round_means.h"

enum { STOPPING_FIRST_CHECK = 10, STOPPING_EXTRA_ROUNDS = 6 };

enum stop { STOP_NOT_YET, STOP_ROUNDS, STOP_PRECISION, STOP_BUDGET };

/* Set the first seven. */
struct stopping {
    uint32_t rounds;      /* 0: go by precision */
    double precision_pct; /* half-width */
    double budget_s;      /* 0: none */
    size_t family;        /* primary intervals of the whole experiment */
    uint32_t most_rounds; /* while going by precision; 0: no limit */
    size_t baseline;      /* the variant that the report compares the others with */
    uint32_t layouts;     /* or 0. The rounds that share one are one observation. */
    uint32_t checked;     /* rounds, so that none is checked twice */
    uint32_t met_at;      /* the round that met the precision, or 0 */
};

enum stop stopping_decide(struct stopping *stopping, const struct round_means *means);
/* The round that it will stop after, or 0 while that is open. */
uint32_t stopping_last_round(const struct stopping *stopping);
/* The largest half-width after the complete rounds; 0 while there is no interval. */
double stopping_widest_pct(const struct stopping *stopping, const struct round_means *means);
/* New: a mean for each observation in the first `rounds`, of which there are *count. */
double *stopping_observations(const struct stopping *stopping, const double *by_round,
                              uint32_t rounds, uint32_t *count);
/* An estimate; negative while there is none. */
double stopping_seconds_left(const struct stopping *stopping, const struct round_means *means);
/* As HOST_FACT_STOP has it. */
const char *stop_name(enum stop stop);
