/* Strings. Whatever returns `char *` is new, and the caller frees it, unless it says otherwise. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/buf.h"

/* NULL gives NULL. */
char *text_copy(const char *text);
__attribute__((returns_nonnull)) char *text_copy_n(const char *text, size_t size);
PRINTF_LIKE(1, 2) __attribute__((returns_nonnull)) char *text_format(const char *fmt, ...);
/* Frees *slot and puts a copy of `text` (or NULL) there. */
void text_assign(char **slot, const char *text);

/* Two NULLs are equal. */
bool text_equal(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
/* Past a UTF-8 byte-order mark; the result points into `text`. */
char *text_past_mark(const char *text);
/* In place; gives `text` back. */
char *text_lower(char *text);
/* Strips white space in place; the result points into `text`. */
char *text_trim(char *text);

/* The trimmed value on the first line that reads "KEY: value", as in /proc files; or NULL. */
char *text_field(const char *lines, const char *key);

/* Like strcmp, with runs of digits compared as numbers: thr2 comes before thr16. */
int text_natural_compare(const char *a, const char *b);

/* The candidate that `word` is most likely a slip for (borrowed), or NULL if none is close. */
const char *text_nearest(const char *word, const char *const *candidates, size_t count);

/* Appends `word` so that a POSIX shell reads it back as one word, byte for byte. */
void text_shell_quote(struct buf *out, const char *word);

/* With a blank for each line break and tab, and the blanks after it. */
char *text_one_line(const char *text);

/* Appends `text` with control characters and invalid UTF-8 written as \xNN, so that it cannot
 * drive a terminal. Line feeds and tabs pass where `keep_lines` is set. */
void text_printable(struct buf *out, const char *text, bool keep_lines);
