/* A bisection from its folder to its report. The folder holds what was asked and each experiment;
 * all else is worked out again on a resume. */
#pragma once

#include "spec/option.h"

/* Makes the folder, unless it holds this very bisection. If *folder is NULL, it gets a new name
 * that follows from the rest. `words` are the options of `run`; both commits are full ids. */
bool hunt_create(char **folder, const char *good, const char *bad, const struct strlist *words,
                 struct error *err);
bool hunt_is_folder(const char *path);
/* Prints the report as `args` ask, or the error. Gives the exit status. `is_fresh`: hunt_create has
 * just checked its inputs. */
int hunt_run(const char *folder, bool is_fresh, const struct args *args);
