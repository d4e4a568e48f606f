/* Running git, make and their kin, in the C locale and without the settings of a make or git that
 * ktoll itself may run under. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

/* Owns `words` and `said`. */
struct tool {
    struct strlist words; /* as for env(1): options, NAME=VALUE, the program, its arguments */
    int lock;             /* if above 0, a descriptor that the tool holds open while it lives */
    /* Optional: called a few times a second, with `said` so far. */
    void (*watch)(void *context, const struct buf *said);
    void *context;
    struct buf said; /* its standard output, without the last line feed */
    int status;
};

/* Unless it exits with 0, fails with `kind` and the telling part of its standard error. */
bool tool_run(struct tool *tool, enum error_kind kind, struct error *err);
void tool_release(struct tool *tool);
