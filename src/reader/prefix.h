/* What a logger put before each of a tool's lines: "[  12.5] run.sh[311]: ", "bench-1  | ". */
#pragma once

#include "reader/text/lines.h"

/* Whether the first `size` bytes of `line` could be such a prefix. */
bool prefix_can_end(const char *line, size_t size);
/* The size of what has the shape of `prefix`, in which digits, padding and dates may differ; or 0.
 */
size_t prefix_size_in(const char *line, const char *prefix);
/* Like lines_next, without lines->prefix. */
char *prefix_next_line(struct lines *lines);
/* The same, as scan_content gives it. */
const char *prefix_next_content(struct lines *lines);
