/* Seeing a run through, new or resumed: its progress, its end and its report. */
#pragma once

#include "rounds/run.h"
#include "spec/request.h"

/* Owns what it holds. All zeros is empty. */
struct conduct {
    struct spec spec;
    struct plan plan;
    struct store *store;
    char *path;  /* of the results file, as the user knows it */
    bool is_new; /* so the file goes again if nothing gets into it */
};

/* Runs in the folder that the results file names, closes the file and prints the report as `args`
 * ask, or the error. Gives the exit status. */
int conduct_run(struct conduct *run, const struct args *args);
/* Only the running. */
bool conduct_measure(struct conduct *run, struct error *err);
void conduct_release(struct conduct *run);

/* Appends "30 rounds", or "until ... or 60 s are spent". */
void conduct_describe_effort(struct buf *out, const struct spec *spec);

/* A plan's cases as the store takes them. Owns the titles, and borrows the rest. */
struct store_cases {
    VEC_FIELDS(struct store_case);
};

void conduct_cases(const struct plan *plan, struct store_cases *out);
void store_cases_release(struct store_cases *cases);
