#include "reader/table/values.h"

#include <math.h>

#include "reader/table/grids.h"
#include "reader/text/unit.h"

void notation_find(struct layout *layout, enum decimal_mark forced)
{
    bool point = false, comma = false, hundreds = false;

    layout->mark = forced;
    if (forced != DECIMAL_UNKNOWN || layout->is_export)
        return;
    for (size_t k = 0; k < layout->columns.count; k++) {
        for (size_t i = 0; layout->columns.items[k].role == ROLE_VALUE && i < layout->rows.count;
             i++) {
            const struct cell cell = cell_parse(layout_cell(layout, i, k));

            if (cell.kind != CELL_NUMBER)
                continue;
            point |= !cell.number.fits_comma;
            comma |= !cell.number.fits_point;
            hundreds |= cell.number.size == 3 && cell.number.with_point >= 100;
        }
    }
    if (point != comma)
        layout->mark = point ? DECIMAL_POINT : DECIMAL_COMMA;
    layout->point_is_doubtful = comma || (hundreds && layout->grid->separator != SEPARATOR_COMMA);
    layout->point_is_unusual = layout->grid->separator == SEPARATOR_SEMICOLON;
}

/* NAN if it is in doubt. */
static double value_of(const struct layout *layout, const struct number *number)
{
    if (layout->mark == DECIMAL_UNKNOWN && number_is_ambiguous(number) &&
        (fabs(number->with_comma) < fabs(number->with_point) || layout->point_is_doubtful))
        return NAN;
    return number->fits_point && !(layout->mark == DECIMAL_COMMA && number->fits_comma)
               ? number->with_point
               : number->with_comma;
}

double value_peek(const struct layout *layout, size_t row, size_t column)
{
    const struct cell cell = cell_parse(layout_cell(layout, row, column));
    const struct unit *unit =
        unit_find(*cell.unit ? cell.unit : layout->columns.items[column].unit);

    return cell.kind == CELL_NUMBER ? value_of(layout, &cell.number) * (unit ? unit->factor : 1)
                                    : NAN;
}

bool value_read(struct layout *layout, size_t row, size_t column, struct sink *sink,
                struct cell *cell, double *out, struct error *err)
{
    const char *heading = layout->columns.items[column].heading;
    const char *text = cell_unguarded(layout_cell(layout, row, column));
    const struct number *number = &cell->number;
    const unsigned line = layout_line(layout, row);
    const bool wants_comma = layout->mark == DECIMAL_COMMA;

    *cell = cell_parse(text);
    if (cell->kind == CELL_TEXT)
        return error_set(err, ERROR_USAGE,
                         "line %u: '%.100s' in the column '%s' is not a number; correct it, or "
                         "empty the cell",
                         line, text, heading);
    if (cell->kind == CELL_MISSING ||
        (cell->kind == CELL_EMPTY && layout->with_role[ROLE_METRIC] != NO_COLUMN))
        table_warn(sink, "missing-value", "line %u has no value in the column '%s'", line, heading);
    if (cell->kind != CELL_NUMBER)
        return true;
    if (sink->table->decimal && !(wants_comma ? number->fits_comma : number->fits_point))
        return error_set(err, ERROR_USAGE, "line %u: '%s' does not fit --decimal %s", line, text,
                         wants_comma ? "comma" : "point");
    *out = value_of(layout, number);
    if (isnan(*out))
        return error_set(err, ERROR_USAGE,
                         "line %u: '%s' is %.15g with a decimal point and %.15g with a decimal "
                         "comma; settle it with --decimal point or --decimal comma",
                         line, text, number->with_point, number->with_comma);
    if (layout->point_is_unusual && !layout->mark && number_is_ambiguous(number)) {
        table_warn(sink, "decimal-assumed",
                   "line %u: '%s' is read with a decimal point; if it means %.15g, add "
                   "--decimal comma",
                   line, text, number->with_comma);
        layout->point_is_unusual = false;
    }
    return true;
}
