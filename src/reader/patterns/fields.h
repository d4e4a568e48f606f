/* One line of a tool's CSV, or of its columns, as cells. */
#pragma once

#include "base/strlist.h"

/* The tab, semicolon or else comma that stands outside quotes. */
char fields_separator(const char *line);
/* Adds the cells, trimmed and unquoted, without the empty ones at the end. A space as `separator`
 * stands for a tab or two spaces or more. */
void fields_split(struct strlist *out, const char *line, char separator);
/* Borrowed; empty beyond the last. */
const char *fields_at(const struct strlist *fields, size_t index);
