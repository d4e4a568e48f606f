/* Where a table's header and data are, and what each of its columns is for. */
#pragma once

#include "reader/format.h"
#include "reader/table/cell.h"
#include "reader/table/options.h"

enum role {
    ROLE_IGNORED,
    ROLE_PARAM,
    ROLE_VALUE,
    /* At most one column has each of the rest. */
    ROLE_VARIANT,
    ROLE_METRIC,
    ROLE_UNIT,
    ROLE_BETTER,
    ROLE_PRIMARY,
    ROLE_BASIS,
    ROLE_ROUND,
    ROLE_TRIAL,
    ROLE_HOST,
    ROLE_WORKLOAD,
    /* These only in a table that ktoll wrote. */
    ROLE_TITLE,
    ROLE_RESOLUTION,
    ROLE_CAN_BE_ZERO,
    ROLE_PAIRED,
    ROLE_VERIFICATION,
    ROLE_UNSEEN,
    ROLE_GATE_DOUBTS,
    ROLE_COUNT,
};

struct column {
    enum role role;
    bool is_settled;  /* by an option */
    char *heading;    /* as written */
    char *name;       /* folded, without its unit */
    const char *unit; /* or empty */
    /* Of a column of values; NULL where the heading gives none. */
    const char *label, *metric;
    size_t numbers, texts, blanks, relatives, sizes; /* of its cells */
};

enum { NO_COLUMN = -1 };

/* Borrows its grid, and owns the rest. All zeros is empty. */
struct layout {
    const struct grid *grid;
    VEC(char *) strings; /* of the columns */
    VEC(struct column) columns;
    VEC(uint32_t) rows; /* of the grid, that hold data; none if it is no table */
    int with_role[ROLE_COUNT];
    size_t header; /* its row in the grid */
    bool has_header;
    bool is_ragged; /* so much does not fit that it is more likely a log */
    bool rows_name_variants;
    bool is_export;  /* ktoll wrote it, so every name is exact */
    bool is_summary; /* a row gives the mean, minimum and so on of runs that are not there */
    enum decimal_mark mark;
    /* Where "1.234" may have been written for 1234: */
    bool point_is_doubtful; /* beside values such as 987, so that the ratio depends on it */
    bool point_is_unusual;  /* in a table with semicolons */
};

#define EACH_COLUMN(each, layout)                                                   \
    for (struct column *each = (layout)->columns.items; /* NOLINT: a declaration */ \
         (each) < (layout)->columns.items + (layout)->columns.count; (each)++)

/* Finds the header and the rows. */
bool layout_find(const struct grid *grid, struct layout *out, struct error *err);
/* Then gives each column its role. */
bool layout_assign(struct layout *layout, struct sink *sink, struct error *err);
void layout_release(struct layout *layout);
/* Warns of the rows with numbers that are above the header, or sum up others. */
void layout_tell_skipped(const struct layout *layout, struct sink *sink);

/* Takes over `text`, which then lasts as long as the layout. */
static inline char *layout_keep(struct layout *layout, char *text)
{
    return *VEC_ADD(&layout->strings) = text;
}

static inline const char *layout_cell(const struct layout *layout, size_t row, size_t column)
{
    return grid_cell(layout->grid, layout->rows.items[row], column);
}

static inline unsigned layout_line(const struct layout *layout, size_t row)
{
    return layout->grid->rows.items[layout->rows.items[row]].line;
}

/* Part of layout_find. */
void layout_drop_footers(struct layout *layout);

/* The headings that have a meaning of their own; ROLE_PARAM for any other. */
enum role role_named(const char *name);
/* Whether a column of this name holds a setting, even though it holds numbers. */
bool column_is_setting(const char *name);
/* Whether it only numbers or dates the runs. */
bool column_is_counter(const char *name);
