/* Rows that are no runs: a spreadsheet's "Average" below the data, or a closing remark. */
#include <strings.h>

#include "reader/table/layout.h"
#include "reader/table/naming.h"

#define SUMS STATISTICS " " SPREADS " total totals sum geomean deviation"
#define QUALIFIERS "standard dev geometric arithmetic grand"

static bool is_number(const struct layout *layout, size_t row, size_t column)
{
    return cell_parse(layout_cell(layout, row, column)).kind == CELL_NUMBER;
}

/* Whether the first row has a number there, and this one a word such as "Mean". */
static bool breaks_numbers(const struct layout *layout, size_t index, size_t column)
{
    return name_has_word(layout_cell(layout, index, column), SUMS) && is_number(layout, 0, column);
}

static bool is_footer(const struct layout *layout, size_t index)
{
    const char *first = layout_cell(layout, index, 0);

    if (layout->has_header && role_named(layout->columns.items[0].name) == ROLE_METRIC)
        return false;
    if (layout->grid->rows.items[layout->rows.items[index]].count == 1 &&
        cell_parse(first).kind == CELL_TEXT && layout->columns.count > 1)
        return true;
    /* Below numbered runs, whatever has no number sums them up. */
    if (breaks_numbers(layout, index, 0) ||
        (column_is_counter(layout->columns.items[0].name) && index > 1 &&
         !is_number(layout, index, 0) && is_number(layout, 0, 0) && is_number(layout, 1, 0)))
        return true;
    if (!name_has_word(first, SUMS) || !name_has_only(first, SUMS " " QUALIFIERS))
        return false;
    /* A variant may be called "max": then it is not the only row of that name. */
    for (size_t i = 0; i < index; i++) {
        if (strcasecmp(layout_cell(layout, i, 0), first) == 0)
            return false;
    }
    return index > 1;
}

void layout_drop_footers(struct layout *layout)
{
    while (layout->rows.count > 0 && is_footer(layout, layout->rows.count - 1))
        layout->rows.count--;
    /* Each variant's runs may be followed by their own mean, with "avg" for a run's number. */
    for (size_t k = 0; k < layout->columns.count; k++) {
        size_t kept = 0;

        if (!column_is_counter(layout->columns.items[k].name))
            continue;
        for (size_t i = 0; i < layout->rows.count; i++) {
            if (!breaks_numbers(layout, i, k))
                layout->rows.items[kept++] = layout->rows.items[i];
        }
        layout->rows.count = kept;
    }
}
