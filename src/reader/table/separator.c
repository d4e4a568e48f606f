/* Which separator a table has: the one that best turns its first lines into rows of numbers. */
#include <string.h>

#include "reader/bounds.h"
#include "reader/table/grids.h"

/* The commonest shape among the rows that have a number. */
struct fit {
    size_t rows, width;
    size_t first_line;
    size_t header_width; /* of the row just above the first; 0 if there is none */
    bool all_numbers;
    bool header_is_prose; /* it has ", " and the rows have not */
};

/* The rarer a character is in names and numbers, the earlier. */
static const enum separator candidates[] = {
    SEPARATOR_TAB,   SEPARATOR_SEMICOLON, SEPARATOR_PIPE,
    SEPARATOR_COMMA, SEPARATOR_SPACE,     SEPARATOR_GAP,
};

static struct fit try_separator(struct lines *lines, enum separator separator)
{
    SCOPED(grid_release) struct grid grid = {.separator = separator};
    struct fit fit = {.all_numbers = true};
    struct error ignored; /* reading it for real will name the fault */
    size_t comma_space_line = 0;

    for (const char *line; grid.rows.count < SAMPLE_ROWS && (line = lines_next(lines));) {
        if (strstr(line, ", "))
            comma_space_line = lines->number;
        if (!grid_add_row(&grid, line, lines->number, lines, &ignored))
            break;
    }
    lines_rewind(lines);
    if (grid.is_too_wide && grid.rows.count < 2 && separator < SEPARATOR_SPACE)
        return (struct fit){.rows = 1, .width = MOST_COLUMNS};
    fit.width = grid_usual_width(&grid, false, &fit.rows);
    for (size_t i = grid.rows.count; i-- > 0;) {
        const struct grid_row *row = &grid.rows.items[i];
        const struct row_census census = grid_census(&grid, i);

        if (row->is_comment || census.numbers == 0)
            continue;
        fit.first_line = row->line;
        fit.header_width = i > 0 && !row[-1].is_comment ? row[-1].count : 0;
        fit.all_numbers &= census.texts == 0;
    }
    fit.header_is_prose = comma_space_line && comma_space_line < fit.first_line;
    return fit;
}

/* Every line is one number, or as well several: "12,5" or "150 200". */
static bool settle_tie(const struct fit *split, struct sink *sink, enum separator *separator,
                       struct error *err)
{
    const bool is_comma = *separator == SEPARATOR_COMMA;

    if (split->header_width == split->width && !(is_comma && split->header_is_prose))
        return true;
    if (split->header_width == 0 && !is_comma)
        return error_set(err, ERROR_USAGE,
                         "line %zu may be one number with its thousands set apart, or several "
                         "columns; settle it with --separator none or --separator space",
                         split->first_line);
    if (split->header_width != 1 && sink->table->decimal == DECIMAL_UNKNOWN)
        table_warn(sink, "separator-assumed",
                   "line %zu and the rest are each read as one number; if they are columns, "
                   "add --separator %s",
                   split->first_line, is_comma ? "comma" : "space");
    *separator = SEPARATOR_NONE;
    return true;
}

bool separator_choose(struct lines *lines, struct sink *sink, enum separator *out,
                      struct error *err)
{
    const struct fit whole = try_separator(lines, SEPARATOR_NONE);
    struct fit fits[COUNT_OF(candidates)];
    size_t most = whole.rows, chosen = 0;

    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        fits[i] = try_separator(lines, candidates[i]);
        if (fits[i].width < 2)
            fits[i].rows = 0;
        most = fits[i].rows > most ? fits[i].rows : most;
    }
    *out = most > 0 ? SEPARATOR_NONE : SEPARATOR_AUTO;
    while (chosen < COUNT_OF(candidates) && fits[chosen].rows * 2 <= most)
        chosen++;
    if (chosen == COUNT_OF(candidates))
        return true;
    /* Names with spaces in them need the wider gap. */
    if (candidates[chosen] == SEPARATOR_SPACE && fits[chosen + 1].rows >= fits[chosen].rows &&
        fits[chosen + 1].header_width == fits[chosen + 1].width)
        chosen++;

    const struct fit *split = &fits[chosen];
    if (whole.rows > split->rows && split->header_width != split->width)
        return true;
    if (whole.rows >= split->rows && !split->all_numbers)
        return true;
    *out = candidates[chosen];
    return whole.rows < split->rows || settle_tie(split, sink, out, err);
}
