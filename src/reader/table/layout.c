#include "reader/table/layout.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "reader/table/grids.h"
#include "reader/table/naming.h"

enum { MOST_TITLE_ROWS = 100, NO_ROW = -1 };

static bool has_known_heading(const struct grid *grid, size_t row)
{
    for (size_t i = 0; i < grid->rows.items[row].count; i++) {
        const char *cell = grid_cell(grid, row, i);

        if (role_named(cell) != ROLE_PARAM || column_is_setting(cell))
            return true;
    }
    return false;
}

/* A title such as "Exported;2024" starts with a word, and a header follows it closely. */
static bool is_title(const struct grid *grid, size_t row, size_t width)
{
    for (size_t i = row + 1; row < 4 && i <= row + 3 && i < grid->rows.count; i++) {
        if (grid_census(grid, i).texts >= width && has_known_heading(grid, i))
            return cell_parse(grid_cell(grid, row, 0)).kind == CELL_TEXT;
    }
    return false;
}

/* Whether a first row with numbers is a header all the same, as in "threads,4.9,5.10". */
static bool names_columns(const struct grid *grid, size_t row)
{
    for (size_t i = 0; row + 1 < grid->rows.count && i < grid->rows.items[row].count; i++) {
        if (cell_parse(grid_cell(grid, row, i)).kind == CELL_TEXT &&
            cell_parse(grid_cell(grid, row + 1, i)).kind == CELL_NUMBER)
            return true;
    }
    return has_known_heading(grid, row);
}

/* A second header row, such as ",,ms" or "-;(1/s)". */
static bool is_units(const struct grid *grid, size_t row)
{
    for (size_t i = 0; row < grid->rows.count && i < grid->rows.items[row].count; i++) {
        const char *cell = grid_cell(grid, row, i);
        SCOPED(mem_free) char *heading = text_format(strchr("([", *cell) ? "x %s" : "x (%s)", cell);

        if (*cell && !text_equal(cell, "-") &&
            (!*name_cut_unit(heading) || name_is_among(cell, "tps qps iops cycles n/a #n/a")))
            return false;
    }
    return row < grid->rows.count;
}

/* How much a row looks like the header; 0 if it cannot be. One with "NA" in it is data. */
static unsigned header_score(const struct grid *grid, size_t row, size_t width)
{
    const struct row_census census = grid_census(grid, row);
    const bool is_known = has_known_heading(grid, row);

    if (grid->rows.items[row].is_comment && grid_cell(grid, row, 0)[0] != '#')
        return census.texts == width && census.filled == width && is_known;
    if (grid->rows.items[row].is_comment && (census.filled != width || width == 1))
        return 0;
    if (census.numbers > 0 || (census.filled < width && grid->rows.items[row].count != width))
        return 0;
    return (census.texts >= width ? 3U : census.texts == census.filled ? 2U : 1U) + 2U * is_known;
}

/* Sets *first to the first row of data, and returns the header's row or NO_ROW. */
static int find_header(const struct grid *grid, size_t *first)
{
    size_t best_score = 1, usual_rows;
    const size_t width = grid_usual_width(grid, true, &usual_rows);
    int header = NO_ROW;

    *first = grid->rows.count;
    for (size_t row = 0; width > 0 && row < grid->rows.count && row < MOST_TITLE_ROWS; row++) {
        const struct row_census census = grid_census(grid, row);
        const size_t score = header_score(grid, row, width);
        const bool has_data = census.numbers > 0 && !grid->rows.items[row].is_comment;

        if (has_data && census.filled >= width && !is_title(grid, row, width)) {
            if (best_score < 4 && names_columns(grid, row))
                header = (int)row;
            /* Too narrow a header is a fault to name, as when decimal commas split the cells. */
            if (header == NO_ROW && row > 0 && grid->separator == SEPARATOR_COMMA &&
                !grid->rows.items[row - 1].is_comment && grid_census(grid, row - 1).texts > 1)
                header = (int)row - 1;
            *first = header != NO_ROW ? (size_t)header + 1 : *first < row ? *first : row;
            return header;
        }
        if (has_data && census.texts == 0 && *first > row)
            *first = row;
        if (score >= best_score && !(header != NO_ROW && width > 1 && is_units(grid, row))) {
            best_score = score;
            header = (int)row;
        }
    }
    *first = grid->rows.count;
    return NO_ROW;
}

static void add_column(struct layout *layout, const char *heading, const char *unit)
{
    char *name = text_trim(layout_keep(layout, text_copy(heading)));
    struct column *column = VEC_ADD(&layout->columns);

    column->heading = layout_keep(layout, text_copy(name));
    column->unit = name_cut_unit(name);
    column->name = layout_keep(layout, name_folded(name));
    unit += strspn(unit, "([-");
    if (*unit)
        column->unit = layout_keep(layout, text_copy_n(unit, strcspn(unit, ")]")));
}

/* Returns the row that follows it. */
static size_t read_header(struct layout *layout, size_t row)
{
    const struct grid *grid = layout->grid;
    const bool has_units = is_units(grid, row + 1);
    unsigned own = 0;

    layout->has_header = true;
    layout->header = row;
    for (size_t i = 0; i < grid->rows.items[row].count; i++) {
        const char *cell = grid_cell(grid, row, i);

        own += text_equal(cell, "variant") || text_equal(cell, "basis") ||
               text_equal(cell, "primary") || text_equal(cell, "better");
        add_column(layout, cell + (i == 0 && cell[0] == '#' && cell[1]),
                   has_units ? grid_cell(grid, row + 1, i) : "");
    }
    layout->is_export = own >= 4;
    return row + 1 + has_units;
}

/* Comments and the header's repeats are not. */
static bool is_data(const struct layout *layout, size_t row)
{
    const struct grid *grid = layout->grid;
    bool differs = !layout->has_header || grid->rows.items[row].count != layout->columns.count;

    for (size_t i = 0; i < layout->columns.count && !differs; i++)
        differs = strcasecmp(grid_cell(grid, row, i), grid_cell(grid, layout->header, i)) != 0;
    return differs && (!grid->rows.items[row].is_comment || layout->is_export);
}

/* Between blanks, a missing cell moves the later ones into the wrong columns. */
static bool fits(const struct layout *layout, const struct grid_row *row)
{
    return row->count == layout->columns.count ||
           (row->count < layout->columns.count &&
            (layout->grid->separator < SEPARATOR_SPACE || !layout->has_header));
}

/* False if it is no table, but prose with the odd number in it, or the lines of a log. */
static bool count_cells(struct layout *layout)
{
    const struct grid *grid = layout->grid;
    size_t with_number = 0, numbers = 0, texts = 0, phrases = 0, misfits = 0;

    for (size_t i = 0; i < layout->rows.count; i++) {
        const struct grid_row *row = &grid->rows.items[layout->rows.items[i]];
        const size_t before = numbers;

        for (size_t k = 0; k < row->count || k < layout->columns.count; k++) {
            const struct cell cell = cell_parse(layout_cell(layout, i, k));

            numbers += cell.kind == CELL_NUMBER;
            texts += cell.kind == CELL_TEXT;
            phrases += cell.kind == CELL_TEXT && strpbrk(layout_cell(layout, i, k), ":=[(");
            if (k >= layout->columns.count)
                continue;

            struct column *column = &layout->columns.items[k];
            column->numbers += cell.kind == CELL_NUMBER;
            column->texts += cell.kind == CELL_TEXT;
            column->blanks += cell.kind == CELL_EMPTY;
            column->relatives += cell.kind == CELL_NUMBER && cell.is_relative;
            column->sizes += cell.kind == CELL_NUMBER && cell.is_size;
        }
        with_number += numbers > before;
        misfits += !fits(layout, row) || numbers == before;
    }
    if (with_number == 0 || 2 * with_number < layout->rows.count)
        return false;
    /* Titles and footers do not fit either. Only a real separator excuses some of that. */
    misfits += grid->rows.count - layout->rows.count - layout->has_header;
    layout->is_ragged =
        !grid->starts_with_header && !layout->is_export &&
        (grid->separator >= SEPARATOR_SPACE ? 3 * misfits > layout->rows.count || texts >= numbers
                                            : misfits >= layout->rows.count && texts >= numbers);
    if (!layout->has_header && texts > 0 &&
        (layout->rows.count < 2 || (phrases > 0 && numbers > with_number)))
        return false;
    return grid->separator != SEPARATOR_SPACE || texts <= (layout->has_header ? 4 : 1) * numbers;
}

bool layout_find(const struct grid *grid, struct layout *out, struct error *err)
{
    size_t first = 1;
    const int header = grid->starts_with_header ? 0 : find_header(grid, &first);

    out->grid = grid;
    if (first >= grid->rows.count)
        return true;
    if (header != NO_ROW)
        first = read_header(out, (size_t)header);
    for (size_t i = 0; header == NO_ROW && i < grid->rows.items[first].count; i++)
        add_column(out, "", "");
    for (size_t row = first; row < grid->rows.count; row++) {
        if (is_data(out, row))
            *VEC_ADD(&out->rows) = (uint32_t)row;
    }
    if (!out->is_export)
        layout_drop_footers(out);
    if (!count_cells(out))
        out->rows.count = 0;
    for (size_t i = 0; i < out->rows.count; i++) {
        const struct grid_row *row = &grid->rows.items[out->rows.items[i]];

        if (!fits(out, row))
            return error_set(
                err, ERROR_USAGE, "line %u has %u cells, and the table has %zu columns; %s",
                row->line, row->count, out->columns.count,
                row->count < out->columns.count
                    ? "write NA for a missing value"
                    : "quote a cell that holds the separator, or name that with --separator");
    }
    return true;
}

void layout_tell_skipped(const struct layout *layout, struct sink *sink)
{
    for (size_t row = 0, next = 0; row < layout->grid->rows.count; row++) {
        if (next < layout->rows.count && layout->rows.items[next] == row)
            next++;
        else if (is_data(layout, row) && (next > 0 || grid_census(layout->grid, row).numbers > 0))
            table_warn(sink, "skipped-row", "line %u ('%.60s') is taken for a %s, and left out",
                       layout->grid->rows.items[row].line,
                       grid_cell(layout->grid, row, !*grid_cell(layout->grid, row, 0)),
                       next > 0 ? "footer" : "title");
    }
}

void layout_release(struct layout *layout)
{
    while (layout->strings.count > 0)
        free(layout->strings.items[--layout->strings.count]);
    free(layout->strings.items);
    free(layout->columns.items);
    free(layout->rows.items);
    *layout = (struct layout){0};
}
