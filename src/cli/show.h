/* Printing a report, for every command that compares. */
#pragma once

#include "model/dataset.h"
#include "report/bisection.h"
#include "report/slo.h"
#include "spec/option.h"

/* --format, --baseline, --threshold, --fail-above, --slo and --allow-undecided. */
extern const struct option_group show_options;

/* Release `out` even after a failure. */
bool show_read_slos(const struct args *args, struct slos *out, struct error *err);
/* Before a run, so that its report cannot be refused after it. */
bool show_check_options(const struct args *args, struct error *err);

/* Prints the report as those options ask, or the error. Gives the exit status, the gate's too. */
int show_report(const struct dataset *data, const struct args *args);

/* Records the options that judge a run, so that a later report of it says the same. */
void show_note_options(const struct args *args, struct strmap *facts);
/* As show_report, for results files; options that are not given are as the run recorded them. */
int show_results(struct dataset *data, const struct args *args);
/* As show_results, with the status of a bisection in place of the gate's. */
int show_bisection(struct dataset *data, const struct bisection *bisection,
                   const struct args *args);
