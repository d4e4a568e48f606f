/* The number that a regular expression found in a line, read whole and with its unit. */
#pragma once

#include "base/error.h"

/* Borrows its strings. */
struct capture {
    const char *line;
    size_t start, end; /* of the group; without one, of the match */
    bool is_group;
    const char *source; /* the expression: a separator that it spells out is no part of a number */
};

enum { FIGURE_UNIT_SIZE = 48 };

struct figure {
    double value;
    double step;                 /* of its last digit; 0 for what may be an exact count */
    const char *base;            /* static: what a captured unit was converted to; or NULL */
    char unit[FIGURE_UNIT_SIZE]; /* of `value`: `base`, or else the word that follows it, if any */
};

/* ERROR_FAILED for no number, several, or a part of one. */
bool figure_read(const struct capture *capture, struct figure *out, struct error *err);

enum conversion {
    CONVERTED,
    CONVERSION_DOUBTFUL, /* the words differ, and neither is a known unit */
    CONVERSION_IMPOSSIBLE,
};

/* Expresses it in `unit`, which is that of an earlier figure. */
enum conversion figure_convert(struct figure *figure, const char *unit);
/* Whether it is a time or a rate. */
bool figure_needs_clock(const struct figure *figure);
