#include "reader/table/grid.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "reader/bounds.h"
#include "reader/table/cell.h"

/* The size of the separator that `text` starts with, or 0. */
static size_t separator_at(const char *text, enum separator separator)
{
    if (separator < SEPARATOR_SPACE)
        return *text == " ,;\t|"[separator];

    const size_t blanks = separator == SEPARATOR_NONE ? 0 : strspn(text, " \t");
    return separator == SEPARATOR_SPACE || *text == '\t' || blanks > 1 ? blanks : 0;
}

/* From past the opening quote to past the closing one; NULL if the text ends first. */
static const char *take_quoted(struct buf *out, const char *text, struct lines *lines)
{
    const size_t start = out->size;

    while (text && out->size - start <= MOST_NAME_BYTES) {
        const size_t size = strcspn(text, "\"");

        buf_add(out, text, size);
        text += size;
        if (!*text) {
            buf_putc(out, '\n');
            text = lines ? lines_next(lines) : NULL;
        } else if (text[1] == '"') {
            buf_putc(out, '"');
            text += 2;
        } else {
            return text + 1;
        }
    }
    return NULL;
}

static const char *take_plain(struct buf *out, const char *text, enum separator separator)
{
    const size_t start = out->size;

    for (; *text && !separator_at(text, separator); text++) {
        if (separator == SEPARATOR_PIPE && text[0] == '\\' && ispunct((unsigned char)text[1]))
            text++;
        buf_putc(out, *text);
    }
    while (out->size > start && isblank((unsigned char)out->data[out->size - 1]))
        buf_truncate(out, out->size - 1);
    /* Markdown's emphasis. */
    for (size_t size; separator == SEPARATOR_PIPE && (size = out->size - start) > 2 &&
                      size <= MOST_NAME_BYTES && strchr("*`", out->data[start]) &&
                      out->data[start] == out->data[out->size - 1];) {
        memmove(out->data + start, out->data + start + 1, size - 2);
        buf_truncate(out, out->size - 2);
    }
    return text;
}

static const char *skip_padding(const char *text, enum separator separator)
{
    return text + strspn(text, separator == SEPARATOR_TAB ? " " : " \t");
}

static bool split(struct grid *grid, const char *text, struct grid_row *row, struct lines *lines,
                  struct error *err)
{
    for (uint32_t count = 1;; count++) {
        const size_t start = grid->text.size;

        text = skip_padding(text, grid->separator);
        if (*text == '"' && grid->separator != SEPARATOR_PIPE && !row->is_comment)
            text = take_quoted(&grid->text, text + 1, lines);
        if (!text)
            return error_set(err, ERROR_USAGE, "line %u: a quote is never closed", row->line);
        text = take_plain(&grid->text, text, grid->separator);
        if (grid->text.size - start > MOST_NAME_BYTES)
            return error_set(err, ERROR_USAGE, "line %u: a cell is longer than the limit of %d KiB",
                             row->line, MOST_NAME_BYTES >> 10);
        if (grid->text.size > start)
            row->count = count;
        grid->is_too_wide = row->count > MOST_COLUMNS;
        if (grid->is_too_wide)
            return error_set(err, ERROR_USAGE, "line %u: more columns than the limit of %d",
                             row->line, MOST_COLUMNS);
        if (count <= MOST_COLUMNS) {
            buf_putc(&grid->text, '\0');
            *VEC_ADD(&grid->cells) = (uint32_t)start;
        }
        if (!*text)
            return true;
        text += separator_at(text, grid->separator);
    }
}

/* A spreadsheet's "#N/A" is a cell. */
static bool is_comment(const char *line)
{
    SCOPED(mem_free) char *first = *line == '#' ? text_copy_n(line, strcspn(line, ",;| \t")) : NULL;

    return first ? cell_parse(first).kind != CELL_MISSING : text_starts(line, "//");
}

bool grid_add_row(struct grid *grid, const char *line, size_t number, struct lines *lines,
                  struct error *err)
{
    struct grid_row row = {.line = (uint32_t)number, .first = (uint32_t)grid->cells.count};
    const char *text = skip_padding(line, grid->separator);

    if (grid->separator == SEPARATOR_PIPE) {
        if (grid->rows.count == 0)
            grid->has_border = *text == '|';
        text += grid->has_border && *text == '|';
    }
    row.is_comment = !grid->starts_with_header && is_comment(text);
    if (row.is_comment && text[1] == ' ' && grid->separator >= SEPARATOR_SPACE)
        text += 2;
    if (!split(grid, text, &row, lines, err))
        return false;
    grid->cells.count = row.first + row.count;
    if (row.count > 0)
        *VEC_ADD(&grid->rows) = row;
    return true;
}

const char *grid_cell(const struct grid *grid, size_t row, size_t column)
{
    const struct grid_row *cells = &grid->rows.items[row];

    return column < cells->count ? grid->text.data + grid->cells.items[cells->first + column] : "";
}

struct row_census grid_census(const struct grid *grid, size_t row)
{
    struct row_census census = {0};

    for (size_t i = 0; i < grid->rows.items[row].count; i++) {
        const enum cell_kind kind = cell_parse(grid_cell(grid, row, i)).kind;

        census.filled += kind != CELL_EMPTY;
        census.numbers += kind == CELL_NUMBER;
        census.texts += kind == CELL_TEXT;
    }
    return census;
}

size_t grid_usual_width(const struct grid *grid, bool filled, size_t *rows)
{
    size_t rows_of_width[MOST_COLUMNS + 1] = {0}, usual = 0;

    for (size_t i = 0; i < grid->rows.count && i < SAMPLE_ROWS; i++) {
        const struct row_census census = grid_census(grid, i);
        const size_t width = filled ? census.filled : grid->rows.items[i].count;

        if (census.numbers > 0 && !grid->rows.items[i].is_comment &&
            ++rows_of_width[width] >= rows_of_width[usual])
            usual = width;
    }
    *rows = rows_of_width[usual];
    return usual;
}

void grid_release(struct grid *grid)
{
    free(grid->heading);
    buf_release(&grid->text);
    free(grid->cells.items);
    free(grid->rows.items);
    *grid = (struct grid){0};
}
