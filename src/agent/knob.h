/* Kernel knobs: files under /proc/sys and /sys. */
#pragma once

#include "base/error.h"
#include "base/strmap.h"

/* The value in the form that writes it back: of "a [b] c" or "a (b) c" it is "b". *out is new.
 * Fails for a file whose content a write could not bring back. */
bool knob_read(const char *path, char **out, struct error *err);
bool knob_write(const char *path, const char *value, struct error *err);
/* Writes back the value that it has, to learn whether a change could be undone. */
bool knob_rehearse(const char *path, const char *old, struct error *err);
/* Writes each path's value where it differs, and reads all of them back. */
bool knobs_restore(const struct strmap *old, struct error *err);
