/* The sources of one kernel, as a git tree. */
#pragma once

#include "kernel/build/workspace.h"

/* Sets kernel->tree and kernel->origin from its order. */
bool sources_find(struct workspace *workspace, struct built_kernel *kernel, struct error *err);
/* Touches only the files that differ from the last checkout. */
bool sources_check_out(const struct workspace *workspace, const char *tree, struct error *err);
/* Of the checkout. ERROR_USAGE if its id does not cover all that it holds. */
bool sources_check_links(const struct workspace *workspace, struct error *err);
