/* The numbers of one table, which must all be written in one way. */
#pragma once

#include "reader/table/layout.h"

/* What the table's unambiguous values show. */
struct notation {
    enum decimal_mark mark;
    bool is_forced; /* by --decimal */
    /* Where "1.234" may have been written for 1234: */
    bool point_is_doubtful; /* beside values such as 987, so that the ratio depends on it */
    bool point_is_unusual;  /* in a table with semicolons */
};

struct notation notation_of(const struct layout *layout, enum decimal_mark forced);
/* The value of a number cell whose text is `text`. ERROR_USAGE names the option that settles it. */
bool notation_read(struct notation *notation, const struct cell *cell, const char *text,
                   size_t line, struct sink *sink, double *out, struct error *err);
