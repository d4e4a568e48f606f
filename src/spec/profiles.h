/* The variants' seccomp profiles. A results file keeps them, so a resume needs no file, and is not
 * changed by one that was edited since. */
#pragma once

#include "spec/spec.h"

/* Turns seccomp_args on where a variant has a profile and does not say. */
bool profiles_imply_switch(struct spec *spec, struct error *err);
/* Reads the files into the variants' goals and into `facts`. */
bool profiles_read(struct spec *spec, struct strmap *facts, struct error *err);
bool profiles_recall(struct spec *spec, const struct strmap *facts, struct error *err);
