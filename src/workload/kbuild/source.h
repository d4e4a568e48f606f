/* The kernel tree that workload `kbuild` builds from. Nothing is ever written into it. */
#pragma once

#include "workload/workload.h"

/* `source` is a tree, a tarball, or NULL for the distribution's. A tarball is unpacked in the
 * scratch folder, once for all fixtures. *tree is new. */
bool kbuild_source_find(const struct workload_fixture *fixture, const char *source, char **tree,
                        struct error *err);
