/* What one cell of a table holds. */
#pragma once

#include "reader/text/number.h"
#include "reader/text/unit.h"

enum cell_kind { CELL_EMPTY, CELL_MISSING, CELL_TEXT, CELL_NUMBER };

struct cell {
    enum cell_kind kind;
    struct number number;
    const struct unit *unit; /* of "12 ms"; or NULL */
    bool is_relative;        /* "5%", "1.2x" */
};

/* Besides numbers it takes "12.3 ms", "12.3 ± 0.4", "1m2.5s" and "1:02.50". */
struct cell cell_parse(const char *text);
