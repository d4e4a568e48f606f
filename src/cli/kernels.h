/* Gives the variants of an experiment with --source their kernels. */
#pragma once

#include "spec/spec.h"

/* Builds those that the cache lacks, or with `only_checks` configures them. Records which they are
 * in `facts`. */
bool kernels_provide(struct spec *spec, bool only_checks, struct strmap *facts, struct notes *notes,
                     struct error *err);
/* The very same kernels for a resume, whatever has become of the tree. */
bool kernels_recall(struct spec *spec, const struct strmap *facts, struct error *err);
