/* From the base configuration and a kernel's options to its .config. */
#pragma once

#include "kernel/build/workspace.h"

/* share/guest.config and share/base.config. */
extern const char guest_config_text[], base_config_text[];

/* Appends the base: a configuration's text, or make targets. ERROR_USAGE. */
bool configure_read_base(const struct build_site *site, struct buf *out, struct error *err);
/* For the tree that is checked out. ERROR_USAGE if an option does not hold. */
bool configure_kernel(const struct workspace *workspace, const struct buf *base,
                      const struct strmap *wanted, struct error *err);
