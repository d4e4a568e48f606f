/* Why an option did not get the value that was asked for, from the Kconfig files. */
#pragma once

#include "kernel/build/workspace.h"

/* True if the tree that is checked out defines it. */
bool dependency_is_defined(const struct workspace *workspace, const char *symbol);
/* Adds lines to the error: what it depends on, or what selects it. Always false. */
bool dependency_explain(const struct workspace *workspace, const struct strmap *config,
                        const char *symbol, const char *wanted, struct error *err);
