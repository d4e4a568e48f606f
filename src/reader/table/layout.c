#include "reader/table/layout.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "reader/bounds.h"
#include "reader/table/naming.h"

enum { MOST_TITLE_ROWS = 100, SAMPLE_ROWS = 200, NO_ROW = -1 };

static bool is_comment(const struct layout *layout, size_t row)
{
    return layout->grid->rows.items[row].is_comment && !layout->is_export;
}

/* The commonest count of filled cells in a row that has a number; 0 if none has. */
static size_t usual_width(const struct grid *grid)
{
    size_t rows_of_width[MOST_COLUMNS + 1] = {0};
    size_t width = 0;

    for (size_t i = 0; i < grid->rows.count && i < SAMPLE_ROWS; i++) {
        const struct row_census census = grid_census(grid, i);

        if (census.numbers > 0 && !grid->rows.items[i].is_comment &&
            ++rows_of_width[census.filled] >= rows_of_width[width])
            width = census.filled;
    }
    return width;
}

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
    if (cell_parse(grid_cell(grid, row, 0)).kind != CELL_TEXT)
        return false;
    for (size_t i = row + 1; row < 4 && i <= row + 3 && i < grid->rows.count; i++) {
        if (grid_census(grid, i).texts >= width && has_known_heading(grid, i))
            return true;
    }
    return false;
}

/* How much a row without numbers looks like the header; 0 if it cannot be. */
static size_t header_score(const struct grid *grid, size_t row, size_t width)
{
    const struct row_census census = grid_census(grid, row);
    const bool has_blank_corner = grid->rows.items[row].count == width;

    if (grid->rows.items[row].is_comment && grid_cell(grid, row, 0)[0] != '#')
        return census.texts == width && census.filled == width && has_known_heading(grid, row);
    if (grid->rows.items[row].is_comment && (census.filled != width || width == 1))
        return 0;
    if (census.numbers > 0 || (census.filled < width && !has_blank_corner))
        return 0;
    return (census.filled >= width ? 3U : 2U) + (has_known_heading(grid, row) ? 2U : 0U);
}

/* Whether a first row with numbers is a header all the same, as in "threads,4.9,5.10". */
static bool names_columns(const struct grid *grid, size_t row, size_t width)
{
    if (has_known_heading(grid, row))
        return true;
    for (size_t column = 0; column < grid->rows.items[row].count; column++) {
        const char *cell = grid_cell(grid, row, column);

        if (cell_parse(cell).kind != CELL_TEXT || row + 1 == grid->rows.count)
            continue;
        if (width > 1 && cell_parse(grid_cell(grid, row + 1, column)).kind == CELL_NUMBER)
            return true;
    }
    return false;
}

/* New; empty if the cell is none. */
static char *unit_in(const char *cell)
{
    SCOPED(mem_free) char *text = text_format(strchr("([", *cell) ? "x %s" : "x (%s)", cell);

    return text_format("%s", cell_parse(cell).kind == CELL_TEXT ? name_cut_unit(text) : "");
}

static bool is_all_units(const struct grid *grid, size_t row)
{
    for (size_t i = 0; i < grid->rows.items[row].count; i++) {
        const char *cell = grid_cell(grid, row, i);
        SCOPED(mem_free) char *unit = unit_in(cell);

        if (*cell && (!*unit || name_is_among(cell, "tps qps iops cycles")))
            return false;
    }
    return row > 0 && grid->rows.items[row - 1].count == grid->rows.items[row].count;
}

/* Sets *first to the first row of data, and returns the header's row or NO_ROW. */
static int find_header(const struct grid *grid, size_t *first)
{
    const size_t width = usual_width(grid);
    size_t best_score = 0, row = 0;
    int header = NO_ROW;

    *first = grid->rows.count;
    for (; width > 0 && row < grid->rows.count && row < MOST_TITLE_ROWS; row++) {
        const struct row_census census = grid_census(grid, row);
        const size_t score = header_score(grid, row, width);
        const bool has_data = census.numbers > 0 && !grid->rows.items[row].is_comment;

        if (has_data && census.filled >= width && !is_title(grid, row, width)) {
            if (best_score < 4 && names_columns(grid, row, width))
                header = (int)row;
            /* Too narrow a header is a fault to name, as when decimal commas split the cells. */
            if (header == NO_ROW && row > 0 && grid->separator == SEPARATOR_COMMA &&
                !grid->rows.items[row - 1].is_comment && grid_census(grid, row - 1).texts > 1)
                header = (int)row - 1;
            if (header != NO_ROW)
                *first = (size_t)header + 1;
            else if (*first > row)
                *first = row;
            return header;
        }
        if (has_data && census.texts == 0 && *first > row)
            *first = row;
        if (score > 0 && score >= best_score && !(header != NO_ROW && is_all_units(grid, row))) {
            best_score = score;
            header = (int)row;
        }
    }
    *first = grid->rows.count;
    return NO_ROW;
}

static void add_column(struct layout *layout, const char *heading)
{
    SCOPED(mem_free) char *copy = text_copy(heading);
    char *trimmed = text_trim(copy);
    struct column *column = VEC_ADD(&layout->columns);

    column->heading = text_copy(trimmed);
    column->unit = text_copy(name_cut_unit(trimmed));
    column->name = name_folded(trimmed);
}

static void read_header(struct layout *layout, size_t row)
{
    const struct grid *grid = layout->grid;
    unsigned own = 0;

    layout->has_header = true;
    for (size_t i = 0; i < grid->rows.items[row].count; i++) {
        const char *cell = grid_cell(grid, row, i);

        own += text_equal(cell, "variant") || text_equal(cell, "basis") ||
               text_equal(cell, "primary") || text_equal(cell, "better");
        add_column(layout, cell + (i == 0 && cell[0] == '#' && cell[1]));
    }
    layout->is_export = own >= 4;
}

/* A second header row, such as ",,ms" or "-;(1/s)". */
static bool read_units(struct layout *layout, size_t row)
{
    const struct grid *grid = layout->grid;
    bool has_unit = false, all_dashes = true;

    if (row + 1 >= grid->rows.count || grid_census(grid, row).numbers > 0)
        return false;
    for (size_t i = 0; i < layout->columns.count; i++) {
        SCOPED(mem_free) char *unit = unit_in(grid_cell(grid, row, i));

        all_dashes &= !*grid_cell(grid, row, i) || text_equal(grid_cell(grid, row, i), "-");
        if (!*unit || cell_parse(grid_cell(grid, row + 1, i)).kind != CELL_NUMBER)
            continue;
        has_unit = true;
        text_assign(&layout->columns.items[i].unit, unit);
    }
    return has_unit || all_dashes;
}

static bool same_cells(const struct grid *grid, size_t a, size_t b)
{
    for (size_t i = 0; i < grid->rows.items[a].count; i++) {
        if (strcasecmp(grid_cell(grid, a, i), grid_cell(grid, b, i)) != 0)
            return false;
    }
    return grid->rows.items[a].count == grid->rows.items[b].count;
}

/* Prose with the odd number in it is no table. */
static bool count_cells(struct layout *layout)
{
    const struct grid *grid = layout->grid;
    size_t with_number = 0, numbers = 0, texts = 0;

    for (size_t i = 0; i < layout->rows.count; i++) {
        const size_t row = layout->rows.items[i], before = numbers;

        for (size_t k = 0; k < grid->rows.items[row].count; k++) {
            const struct cell cell = cell_parse(grid_cell(grid, row, k));

            numbers += cell.kind == CELL_NUMBER;
            texts += cell.kind == CELL_TEXT;
            if (k >= layout->columns.count)
                continue;

            struct column *column = &layout->columns.items[k];
            column->numbers += cell.kind == CELL_NUMBER;
            column->texts += cell.kind == CELL_TEXT;
            column->relatives += cell.kind == CELL_NUMBER && cell.is_relative;
            column->multiples += cell.kind == CELL_NUMBER && cell.unit &&
                                 (!cell.unit->base[0] || text_equal(cell.unit->base, "B"));
        }
        with_number += numbers > before;
    }
    if (grid->separator == SEPARATOR_SPACE && texts > (layout->has_header ? 4 : 1) * numbers)
        return false;
    if (!layout->has_header && texts > 0 && layout->rows.count < 2)
        return false;
    return with_number > 0 && 2 * with_number >= layout->rows.count;
}

static bool check_widths(const struct layout *layout, struct error *err)
{
    for (size_t i = 0; i < layout->rows.count; i++) {
        const struct grid_row *row = &layout->grid->rows.items[layout->rows.items[i]];
        const bool by_blanks = layout->grid->separator >= SEPARATOR_SPACE;

        /* Between blanks, a missing cell moves the later ones into the wrong columns. */
        if (row->count > layout->columns.count ||
            (by_blanks && layout->has_header && row->count < layout->columns.count))
            return error_set(err, ERROR_USAGE,
                             "line %u has %u cells, and the table has %zu columns; quote a cell "
                             "that holds the separator, or name that with --separator",
                             row->line, row->count, layout->columns.count);
    }
    return true;
}

bool layout_find(const struct grid *grid, struct sink *sink, struct layout *out, struct error *err)
{
    size_t first = 1;
    const int header = grid->starts_with_header ? 0 : find_header(grid, &first);

    out->grid = grid;
    if (first >= grid->rows.count)
        return true;
    if (header != NO_ROW)
        read_header(out, (size_t)header);
    if (header != NO_ROW && read_units(out, first))
        first++;
    for (size_t i = 0; header == NO_ROW && i < grid->rows.items[first].count; i++)
        add_column(out, "");
    for (size_t row = first; row < grid->rows.count; row++) {
        if (!is_comment(out, row) && (header == NO_ROW || !same_cells(grid, (size_t)header, row)))
            *VEC_ADD(&out->rows) = (uint32_t)row;
    }
    layout_drop_footers(out, sink);
    if (!count_cells(out))
        out->rows.count = 0;
    return check_widths(out, err);
}

void layout_release(struct layout *layout)
{
    for (size_t i = 0; i < layout->columns.count; i++) {
        struct column *column = &layout->columns.items[i];

        free(column->heading);
        free(column->name);
        free(column->unit);
        free(column->label);
        free(column->metric);
    }
    free(layout->columns.items);
    free(layout->rows.items);
    *layout = (struct layout){0};
}
