/* Rows that are no runs: a spreadsheet's "Average" below the data, or a closing remark. */
#include <strings.h>

#include "base/text.h"
#include "reader/table/layout.h"
#include "reader/table/naming.h"

#define STATISTICS                                                                             \
    "total totals sum average avg mean median geomean stddev stdev std sd deviation variance " \
    "min max minimum maximum"
#define QUALIFIERS "standard dev geometric arithmetic grand"

static const char *cell_at(const struct layout *layout, size_t index, size_t column)
{
    return grid_cell(layout->grid, layout->rows.items[index], column);
}

/* Whether the first row has a number there, and this one a word such as "Mean". */
static bool breaks_numbers(const struct layout *layout, size_t index, size_t column)
{
    return name_has_word(cell_at(layout, index, column), STATISTICS) &&
           cell_parse(cell_at(layout, 0, column)).kind == CELL_NUMBER;
}

/* Below numbered runs, whatever has no number sums them up. */
static bool lacks_its_number(const struct layout *layout, size_t index)
{
    return column_is_counter(layout->columns.items[0].name) && index > 1 &&
           cell_parse(cell_at(layout, index, 0)).kind != CELL_NUMBER &&
           cell_parse(cell_at(layout, 0, 0)).kind == CELL_NUMBER &&
           cell_parse(cell_at(layout, 1, 0)).kind == CELL_NUMBER;
}

static bool is_footer(const struct layout *layout, size_t index)
{
    const char *first = cell_at(layout, index, 0);

    if (layout->has_header && role_named(layout->columns.items[0].name) == ROLE_METRIC)
        return false;
    if (layout->grid->rows.items[layout->rows.items[index]].count == 1 &&
        cell_parse(first).kind == CELL_TEXT && layout->columns.count > 1)
        return true;
    if (breaks_numbers(layout, index, 0) || lacks_its_number(layout, index))
        return true;
    if (!name_has_word(first, STATISTICS) || !name_has_only(first, STATISTICS " " QUALIFIERS))
        return false;
    /* A variant may be called "max": then it is not the only row of that name. */
    for (size_t i = 0; i < index; i++) {
        if (strcasecmp(cell_at(layout, i, 0), first) == 0)
            return false;
    }
    return index > 1;
}

static void leave_out(const struct layout *layout, size_t index, size_t column, struct sink *sink)
{
    const char *cell = cell_at(layout, index, column);
    SCOPED(mem_free)
    char *message = text_format("line %u ('%.60s') is taken for a footer, and left out",
                                layout->grid->rows.items[layout->rows.items[index]].line,
                                *cell ? cell : cell_at(layout, index, column + 1));

    sink->warn(sink, "skipped-row", message);
}

/* Each variant's runs may be followed by their own mean, with "avg" for a run's number. */
static void drop_subtotals(struct layout *layout, size_t counter, struct sink *sink)
{
    size_t kept = 0;

    for (size_t i = 0; i < layout->rows.count; i++) {
        if (breaks_numbers(layout, i, counter))
            leave_out(layout, i, counter, sink);
        else
            layout->rows.items[kept++] = layout->rows.items[i];
    }
    layout->rows.count = kept;
}

void layout_drop_footers(struct layout *layout, struct sink *sink)
{
    if (layout->is_export)
        return;
    while (layout->rows.count > 0 && is_footer(layout, layout->rows.count - 1)) {
        leave_out(layout, layout->rows.count - 1, 0, sink);
        layout->rows.count--;
    }
    for (size_t i = 0; i < layout->columns.count; i++) {
        if (column_is_counter(layout->columns.items[i].name))
            drop_subtotals(layout, i, sink);
    }
}
