/* The numbers of one table, which must all be written in one way. */
#pragma once

#include "reader/table/layout.h"

/* Sets the layout's notation from its unambiguous values. */
void notation_find(struct layout *layout, enum decimal_mark forced);
/* In its base unit; NAN for a cell that holds no number, or one that is in doubt. */
double value_peek(const struct layout *layout, size_t row, size_t column);
/* Sets *out only for a number. ERROR_USAGE for text, or names the option that settles a doubt. */
bool value_read(struct layout *layout, size_t row, size_t column, struct sink *sink,
                struct cell *cell, double *out, struct error *err);

/* Refuses, or warns of, a column whose cells do not fit the role that its heading gave it. */
bool columns_check(const struct layout *layout, struct sink *sink, struct error *err);
