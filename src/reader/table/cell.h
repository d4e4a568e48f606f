/* What one cell of a table holds. */
#pragma once

#include "reader/text/number.h"

enum cell_kind { CELL_EMPTY, CELL_MISSING, CELL_TEXT, CELL_NUMBER };

struct cell {
    enum cell_kind kind;
    struct number number;
    char unit[24];    /* of "12 ms" or "9 trans/s", as written; or empty */
    bool is_relative; /* "5%", "1.2x" */
    bool is_size;     /* "100G", "4 kB": more often a setting than a result */
};

/* Besides numbers it takes "12.3 ms", "12.3 ± 0.4", "1m2.5s" and "1:02.50". */
struct cell cell_parse(const char *text);
/* Without the apostrophe that keeps a spreadsheet from running it as a formula. Borrowed. */
const char *cell_unguarded(const char *text);
