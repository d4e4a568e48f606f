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
    bool is_table;         /* the user says so: a fault is then named, however little fits */
    struct strlist *named; /* gains each name of `by` and `ignore` that a table had */
};

#define UNKNOWN_FORMAT "it is in a format that ktoll does not know"
