/* From a configuration in the cache to the images and modules beside it. */
#pragma once

#include "kernel/build/workspace.h"

/* For the tree that is checked out. Adds whichever images are missing. */
bool compile_kernel(const struct workspace *workspace, const struct built_kernel *kernel,
                    struct error *err);
