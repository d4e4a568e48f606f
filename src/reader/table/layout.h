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
    char *heading; /* as written */
    char *name;    /* folded, without its unit */
    char *unit;    /* or empty */
    /* Of a column of values; NULL where the heading gives none. */
    char *label, *metric;
    size_t numbers, texts, relatives;
    size_t multiples; /* numbers such as 100G, which are more often settings than results */
};

enum { NO_COLUMN = -1 };

/* Borrows its grid, and owns the rest. All zeros is empty. */
struct layout {
    const struct grid *grid;
    VEC(struct column) columns;
    VEC(uint32_t) rows; /* of the grid, that hold data; none if it is no table */
    int with_role[ROLE_COUNT];
    bool has_header;
    bool is_export;  /* ktoll wrote it, so every name is exact */
    bool is_summary; /* a row gives the mean, minimum and so on of runs that are not there */
};

/* Finds the header and the rows. */
bool layout_find(const struct grid *grid, struct sink *sink, struct layout *out, struct error *err);
/* Then gives each column its role. */
bool layout_assign(struct layout *layout, struct sink *sink, struct error *err);
void layout_release(struct layout *layout);
/* Part of layout_find: leaves out, with a warning, the rows that sum up others. */
void layout_drop_footers(struct layout *layout, struct sink *sink);

/* The headings that have a meaning of their own; ROLE_PARAM for any other. */
enum role role_named(const char *name);
/* Whether a column of this name holds a setting, even though it holds numbers. */
bool column_is_setting(const char *name);
/* Whether it only numbers or dates the runs. */
bool column_is_counter(const char *name);
