/* {NAME}, {variant} and {dir} in users' commands. Other braces stay as they are, and so does the
 * shell's ${NAME}. A value is always text: the shell never reads it as code. */
#pragma once

#include "base/strlist.h"
#include "base/strmap.h"

/* For an argument or a file name; new. */
char *placeholders_in_word(const char *word, const struct strmap *values);
/* For a line that sh will read: each value is quoted to suit the place where it stands; new. */
char *placeholders_in_shell_line(const char *line, const struct strmap *values);
/* Adds a command's arguments to `out`; the script of `sh -c` or its kin counts as a shell line. */
void placeholders_in_command(const struct strlist *command, const struct strmap *values,
                             struct strlist *out);

/* Whether {name} would be replaced there: not in ${name}, nor in a comment. A text may be NULL. */
bool placeholder_is_in_word(const char *word, const char *name);
bool placeholder_is_in_shell_line(const char *line, const char *name);
bool placeholder_is_in_command(const struct strlist *command, const char *name);
