/* The tables in a text: one of separated values, or any number drawn as in Markdown. */
#pragma once

#include "reader/format.h"
#include "reader/table/options.h"

/* Owns its grids. All zeros is empty. */
struct grids {
    VEC(struct grid) list;
    bool says_higher, says_lower; /* somewhere it has "higher is better", or the like */
};

bool grids_read(struct lines *lines, struct sink *sink, struct grids *out, struct error *err);
void grids_release(struct grids *grids);

PRINTF_LIKE(3, 4) void table_warn(struct sink *sink, const char *code, const char *fmt, ...);

/* Whether it is the header of ktoll's own CSV, whose cells may hold any text at all. */
bool grids_is_export(const char *line);

/* The parts of grids_read. Each starts from the first line. */
bool ruled_is_rule(const char *line);
bool ruled_read(struct lines *lines, struct grids *out, struct error *err);
/* SEPARATOR_AUTO if the text is no table. */
bool separator_choose(struct lines *lines, struct sink *sink, enum separator *out,
                      struct error *err);
