#pragma once

#include "model/metric.h"
#include "reader/table/options.h"

/* Borrows everything. All zeros asks for the defaults. */
struct import_options {
    const char *format;           /* of every file; NULL finds each one's by its content */
    const char *encoding;         /* of those without a byte-order mark; NULL is UTF-8 */
    const struct strlist *by;     /* a table's parameter columns */
    const struct strlist *ignore; /* columns and parameters; also "host", "workload" and "title" */
    const char *variant_column;   /* the column or parameter whose values are the variants */
    const char *primary;
    bool has_direction;
    enum better direction;
    enum decimal_mark decimal;
    enum separator separator;
};
