/* The kernel's own switches for what it reports nowhere, read from its memory as a debugger would.
 */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/strlist.h"

/* Appends a "name: 0" or "name: 1" line for each of `names` that the kernel has. `proc` is the
 * folder of kallsyms and kcore. It needs root, and takes as long as the kernel needs to list all
 * of its symbols. No address is in `out` or `err`. */
bool static_keys_read(const char *proc, const struct strlist *names, struct buf *out,
                      struct error *err);
