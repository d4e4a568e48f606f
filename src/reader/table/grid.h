/* Rows of cells, as text. A grid owns all that it holds. All zeros is empty. */
#pragma once

#include "reader/text/lines.h"

/* The first seven are the words of --separator, in order. */
enum separator {
    SEPARATOR_AUTO,
    SEPARATOR_COMMA,
    SEPARATOR_SEMICOLON,
    SEPARATOR_TAB,
    SEPARATOR_PIPE,
    SEPARATOR_SPACE,
    SEPARATOR_NONE,
    SEPARATOR_GAP, /* two or more spaces */
};

enum { SAMPLE_ROWS = 200 };

struct grid_row {
    uint32_t line;
    uint32_t first, count; /* of `cells`; empty ones at its end are not counted */
    bool is_comment;       /* it starts with # */
};

struct grid {
    enum separator separator;
    bool starts_with_header; /* as a Markdown table does */
    bool has_border;         /* its rows start with a pipe */
    bool is_too_wide;        /* a row was refused for its number of columns */
    char *heading;           /* or NULL */
    struct buf text;
    VEC(uint32_t) cells; /* offsets into `text` */
    VEC(struct grid_row) rows;
};

/* Adds `line`, the last of `lines`, unless it is blank. A quoted cell may draw more lines. */
bool grid_add_row(struct grid *grid, const char *line, size_t number, struct lines *lines,
                  struct error *err);
/* Borrowed; empty beyond the end of the row. */
const char *grid_cell(const struct grid *grid, size_t row, size_t column);
void grid_release(struct grid *grid);

struct row_census {
    size_t filled, numbers, texts;
};

struct row_census grid_census(const struct grid *grid, size_t row);
/* The commonest count of cells, or of filled cells, in the first rows that have a number; and in
 * how many it is. 0 if none has. */
size_t grid_usual_width(const struct grid *grid, bool filled, size_t *rows);
