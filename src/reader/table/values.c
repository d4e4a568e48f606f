#include "reader/table/values.h"

#include <math.h>

#include "base/text.h"

#define REMEDY "--decimal point or --decimal comma"

struct notation notation_of(const struct layout *layout, enum decimal_mark forced)
{
    const enum separator separator = layout->grid->separator;
    bool point = false, comma = false, hundreds = false;

    if (forced != DECIMAL_UNKNOWN || layout->is_export)
        return (struct notation){forced, .is_forced = forced != DECIMAL_UNKNOWN};
    for (size_t k = 0; k < layout->columns.count; k++) {
        for (size_t i = 0; layout->columns.items[k].role == ROLE_VALUE && i < layout->rows.count;
             i++) {
            const struct cell cell = cell_parse(grid_cell(layout->grid, layout->rows.items[i], k));
            const struct number *number = &cell.number;

            if (cell.kind != CELL_NUMBER)
                continue;
            point |= !number->fits_comma;
            comma |= !number->fits_point;
            hundreds |= number->size == 3 && number->with_point >= 100;
        }
    }
    return (struct notation){
        .mark = point == comma ? DECIMAL_UNKNOWN
                : point        ? DECIMAL_POINT
                               : DECIMAL_COMMA,
        .point_is_doubtful = comma || (hundreds && separator != SEPARATOR_COMMA),
        .point_is_unusual = separator == SEPARATOR_SEMICOLON,
    };
}

bool notation_read(struct notation *notation, const struct cell *cell, const char *text,
                   size_t line, struct sink *sink, double *out, struct error *err)
{
    const struct number *number = &cell->number;
    const bool wants_comma = notation->mark == DECIMAL_COMMA;

    if (notation->is_forced && !(wants_comma ? number->fits_comma : number->fits_point))
        return error_set(err, ERROR_USAGE, "line %zu: '%s' does not fit --decimal %s", line, text,
                         wants_comma ? "comma" : "point");
    *out = number->fits_point && !(wants_comma && number->fits_comma) ? number->with_point
                                                                      : number->with_comma;
    if (notation->mark != DECIMAL_UNKNOWN || !number_is_ambiguous(number))
        return true;
    if (fabs(number->with_comma) < fabs(number->with_point) || notation->point_is_doubtful)
        return error_set(err, ERROR_USAGE,
                         "line %zu: '%s' is %.15g with a decimal point and %.15g with a decimal "
                         "comma; settle it with " REMEDY,
                         line, text, number->with_point, number->with_comma);
    if (notation->point_is_unusual) {
        SCOPED(mem_free)
        char *message =
            text_format("line %zu: '%s' is read with a decimal point; if it means %.15g, add "
                        "--decimal comma",
                        line, text, number->with_comma);

        sink->warn(sink, "decimal-assumed", message);
        notation->point_is_unusual = false;
    }
    return true;
}
