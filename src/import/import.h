/* Saved results, of ktoll or of other tools, as a dataset.
 *
 *   inputs.c     operands -> files          collect.c   files -> runs, kept by where they came from
 *   match.c      -> variants, parameters    assemble.c  -> the dataset, which audit.c then checks
 */
#pragma once

#include "import/options.h"
#include "model/dataset.h"

/* Each operand is [NAME=]PATH, of a file or a folder; "-" is standard input. What was left out or
 * assumed is in out->notes. The caller releases `out` even after a failure, which is ERROR_USAGE.
 */
bool import_paths(const struct strlist *operands, const struct import_options *options,
                  struct dataset *out, struct error *err);
