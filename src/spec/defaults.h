/* The defaults that a run began with, so that a later ktoll resumes it with those and not its own.
 * The record has a KEY=VALUE on each line, and is part of the file format. */
#pragma once

#include "spec/spec.h"

void defaults_record(const struct spec *spec, struct buf *out);
/* Before the plan is built. What the record does not name stays as it is; NULL names nothing.
 * ERROR_USAGE if it is damaged. */
bool defaults_recall(const char *record, struct spec *spec, struct error *err);
