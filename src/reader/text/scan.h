/* Matching the lines of a log, in any letter case. Results point into the text. */
#pragma once

#include <stdbool.h>

/* Past a line's indentation, a mail's quote marks and a leading time stamp. */
const char *scan_content(const char *line);
/* If `text` starts with `words`, what follows them and their blanks; else NULL. `words` is in lower
 * case, and a space in it stands for any number of blanks. */
const char *scan_after(const char *text, const char *words);
/* The same, anywhere in `text`. */
const char *scan_find(const char *text, const char *words);
/* A number that a tool printed without grouping, right after `words` at the start of `text`. */
bool scan_value(const char *text, const char *words, double *out);
