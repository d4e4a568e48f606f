/* Text in columns of a fixed width. It must be printable already. */
#pragma once

#include "base/strlist.h"

/* Columns on a terminal. */
size_t fold_width(const char *text);
/* Adds its lines, broken at blanks, and within a word that is too long. At least one is added. */
void fold_lines(const char *text, size_t width, struct strlist *lines);
/* As fold_lines, but a long word, such as a path to copy, stays whole. */
void fold_at_blanks(const char *text, size_t width, struct strlist *lines);
/* As fold_lines, so that a shell reads the lines as the same command. It may hold line feeds
 * within quotes. Lines are indented wherever that changes no word. */
void fold_command(const char *shell_line, size_t indent, size_t width, struct strlist *lines);
