/* Saved results, of ktoll or of other tools, as a dataset.
 *
 *   inputs.c     operands -> files          collect.c   files -> runs, kept by where they came from
 *   match.c      -> variants, parameters    assemble.c  -> the dataset, which audit.c then checks
 */
#pragma once

#include "model/dataset.h"
#include "reader/table/table.h"

/* Borrows everything. All zeros asks for the defaults. */
struct import_options {
    const char *format;           /* of every file; NULL finds each one's by its content */
    const struct strlist *by;     /* a table's parameter columns */
    const struct strlist *ignore; /* columns and parameters; also "host", "workload" and "title" */
    const char *variant_column;   /* the column or parameter whose values are the variants */
    const char *primary;
    bool has_direction;
    enum better direction;
    enum decimal_mark decimal;
    enum separator separator;
};

/* Each operand is [NAME=]PATH, of a file or a folder; "-" is standard input. What was left out or
 * assumed is in out->notes. The caller releases `out` even after a failure, which is ERROR_USAGE.
 */
bool import_paths(const struct strlist *operands, const struct import_options *options,
                  struct dataset *out, struct error *err);
