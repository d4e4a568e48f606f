/* From options to a finished run and its report: what run and attribute share. */
#pragma once

#include "cli/conduct.h"

/* The options of `run`; ends with NULL. */
extern const struct option_group *const launch_groups[];

/* Owns what it holds. All zeros is empty. A command may amend all three before launch_start. */
struct launch {
    struct request request;
    struct strmap facts; /* FACT_*, for the results file */
    struct notes notes;  /* likewise */
};

/* Reads the options and the YAML file, and notes the line that repeats `ktoll COMMAND`. From here
 * on Ctrl-C is an error, not the end of the process. */
bool launch_read(const char *command, const struct args *args, struct launch *out,
                 struct error *err);
/* Notes that line again, after the request was amended. */
void launch_note_command(const char *command, struct launch *launch);

/* One for each target. Owns them. All zeros is empty. */
struct surveys {
    VEC_FIELDS(struct survey);
};

/* Looks at every target of the request as it now stands. A dry run whose kernel is not built yet
 * looks at none, and gets NOTE_VARIANTS_OPEN. */
bool launch_survey(struct launch *launch, struct surveys *out, struct error *err);
void surveys_release(struct surveys *surveys);

/* Runs it and prints the report, or with --dry-run prints the plan. Without a workload it takes
 * the probes. Prints its own errors, and gives the exit status. */
int launch_start(struct launch *launch);
/* Its first half: builds the kernels and makes the results file. Release `run` even on failure. */
bool launch_prepare(struct launch *launch, struct conduct *run, struct error *err);
/* Likewise, for a results file that is there. */
bool launch_reopen(const char *path, struct conduct *run, struct error *err);

void launch_release(struct launch *launch);
