/* What the user says about tables. Borrows everything. */
#pragma once

#include "base/strlist.h"
#include "reader/table/grid.h"
#include "reader/text/number.h"

struct table_options {
    const struct strlist *by; /* NULL if not given */
    const struct strlist *ignore;
    const char *variant_column;
    enum decimal_mark decimal;
    enum separator separator;
    struct strlist *named; /* gains each name of `by` and `ignore` that a table had */
};
