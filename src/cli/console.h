/* Standard output and standard error, for every command. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "report/format/json_values.h"
#include "spec/option.h"

enum { CONSOLE_COLUMNS = 80 };

/* --format text|json, for a command that reports no comparisons. */
extern const struct option_group format_options;
bool console_wants_json(const struct args *args);

/* Each gives the exit status: 0, or 1 after saying why standard output could not be written. */
int console_print(const struct buf *text);
/* Takes over `value`. */
int console_print_json(json_t *value);

/* Prints the error, safely for a terminal, and gives its exit status. */
int console_fail(const struct error *err);
/* A line on standard error, safely for a terminal. */
PRINTF_LIKE(1, 2) void console_say(const char *fmt, ...);

bool console_is_terminal(int fd);
/* Of standard output: a terminal, and no NO_COLOR. */
bool console_has_colour(void);

/* Appends `text` and a line feed, folded at blanks to fit CONSOLE_COLUMNS. It starts where the
 * last line of `out` ends, or on a new line if that is past `indent`. */
void console_wrap(struct buf *out, size_t indent, const char *text);
