/* Kernels from a source tree, which is only read. They are built in a copy, and kept in a cache. */
#pragma once

#include "base/error.h"
#include "kernel/build/order.h"

/* Checks and configures all of them before it compiles any. A compiler's error is ERROR_FAILED. */
bool kernels_build(const struct build_site *site, struct built_kernel *kernels, size_t count,
                   struct error *err);
