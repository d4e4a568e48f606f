/* Code layouts. A random gap after each object file moves all later code and data, as a patch does.
 * The objects keep their order, on which the order of initcalls depends. */
#pragma once

#include <stdint.h>

#include "kernel/build/workspace.h"

/* ERROR_USAGE if the tree that is checked out links in another way. */
bool layout_check_tree(const struct workspace *workspace, struct error *err);
/* After a build: the next `make` links the kernel in this layout. */
bool layout_choose(const struct workspace *workspace, uint64_t seed, struct error *err);
/* The next `make` links it as usual. */
bool layout_forget(const struct workspace *workspace, struct error *err);
