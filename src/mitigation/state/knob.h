/* Knobs: their paths, what their values mean, and which cannot be put back. */
#pragma once

#include "mitigation/snapshot/snapshot.h"
#include "mitigation/state/finding.h"

/* The path for a sysctl name or an absolute path, in its plain spelling; *out is new. */
bool knob_path(const char *name, char **out, struct error *err);
/* Fails with ERROR_USAGE if the old value could not be restored after this write. */
bool knob_check_reversible(const struct snapshot *found, const char *path, const char *value,
                           struct error *err);
/* Whether a knob that reads `text` holds `value`: "[never]" in a list is "never", "Y" is "1". */
bool knob_holds(const char *text, const char *value);
enum state knob_state(const struct mitigation *row, const char *value);
/* Adds the knobs of this machine that a write to `path` may move. */
void knob_add_companions(const struct snapshot *found, const char *path, struct strlist *paths);
