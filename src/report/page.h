/* A report on its way out. Sections describe headings, prose and tables in plain text; a format's
 * hooks lay them out and escape them, so that names and commands stay text everywhere. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/buf.h"

enum tone { TONE_PLAIN, TONE_BAD, TONE_GOOD, TONE_DOUBT };

/* Bits. */
enum column_style {
    COLUMN_TEXT = 0,
    COLUMN_NUMBER = 1,   /* aligned right */
    COLUMN_KEY = 2,      /* names the row: repeated if a table must be cut up */
    COLUMN_WRAPS = 4,    /* may be folded to fit */
    COLUMN_OPTIONAL = 8, /* may be left out to fit */
};

struct sheet_column {
    char *title;
    unsigned style;
};

struct sheet_cell {
    char *text;
    enum tone tone;
};

/* A table. Add the columns, then the cells row by row. Owns its strings; all zeros is empty. */
struct sheet {
    VEC(struct sheet_column) columns;
    VEC(struct sheet_cell) cells;
};

void sheet_column(struct sheet *sheet, const char *title, unsigned style);
void sheet_cell(struct sheet *sheet, const char *text);
void sheet_toned_cell(struct sheet *sheet, const char *text, enum tone tone);
/* Fills the rest of the row with empty cells. */
void sheet_end_row(struct sheet *sheet);
size_t sheet_rows(const struct sheet *sheet);
const struct sheet_cell *sheet_at(const struct sheet *sheet, size_t row, size_t column);
/* False if no column has a title. */
bool sheet_has_titles(const struct sheet *sheet);
void sheet_release(struct sheet *sheet);

enum prose {
    PROSE_PLAIN,
    PROSE_ANSWER,
    PROSE_DETAIL, /* of the answer before it */
    PROSE_ALERT,  /* without it the answer would be misread */
    PROSE_ITEM,   /* of a list */
    PROSE_SMALL,  /* explains the table above it */
};

enum { HEADING_SECTION, HEADING_CASE_SET, HEADING_PANEL, HEADING_LEVELS };

struct case_shares;
struct case_set;
struct page;
struct profile;
struct scale;

struct page_ops {
    void (*heading)(struct page *page, int level, const char *text);
    void (*prose)(struct page *page, enum prose style, const char *text);
    void (*sheet)(struct page *page, const struct sheet *sheet);
    void (*command)(struct page *page, const char *shell_line);
    const char *plus_minus;
    bool brief; /* room is short: details are for the costliest cases only */
    bool ratios;
    /* Optional: a picture of a case set's user and system time. */
    void (*split_figure)(struct page *page, const struct case_set *set);
    /* Optional: a picture of a case's shares, in place of bars made of text. */
    void (*share_figure)(struct page *page, const struct case_shares *one);
    /* Optional: a picture of a profile's totals and first functions. */
    void (*profile_figure)(struct page *page, const struct profile *profile, size_t functions,
                           const struct scale *scale, const char *measure);
};

enum block { BLOCK_NONE, BLOCK_HEADING, BLOCK_PROSE, BLOCK_SHEET, BLOCK_COMMAND };

struct page {
    const struct report *report;
    const struct page_ops *ops; /* set by the format; NULL for one that writes to `out` itself */
    struct buf *out;
    FILE *file; /* or NULL, to keep all of it in `out` */
    int write_errno;
    enum block last;       /* what came before, for a hook to space by */
    enum prose last_prose; /* its style, if it was prose */
    char *pending[HEADING_LEVELS];
};

/* It appears only once something follows it, and ends those at its level and below. NULL only ends
 * them. */
void page_heading(struct page *page, int level, const char *text);
PRINTF_LIKE(3, 4) void page_prose(struct page *page, enum prose style, const char *fmt, ...);
/* Leaves out the columns that are empty; a sheet without rows prints nothing. Empties `sheet`. */
void page_sheet(struct page *page, struct sheet *sheet);
void page_command(struct page *page, const char *shell_line);
/* Before a format writes something of its own: brings out the pending headings. */
void page_begin_block(struct page *page);

/* Between blocks or rows: moves `out` to the file once it is large, so that memory stays small. */
void page_drain(struct page *page);
void page_flush(struct page *page);
void page_release(struct page *page);
