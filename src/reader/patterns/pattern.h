/* Patterns for the lines that tools print. A pattern matches the start of a line, past an opening
 * quote, and is written in lower case, since letter case never counts.
 *
 *   a space        one blank or more          ~   any blanks, or none        $   the line's end
 *   a comma        what stands between two cells of CSV, with their quotes
 *   {name}         as little of a word as will do; {name*} may hold blanks, {name#} only digits
 *   {name=value}   nothing, and gives `name` that value
 *   <name>         a number, after any blanks; <name ms> is printed in ms, <name ?> with its unit,
 *                  and <name #> has only digits
 *
 * What has no name is passed over. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_CAPTURES = 8, CAPTURE_NAME_BYTES = 24 };

struct capture {
    char name[CAPTURE_NAME_BYTES], unit[CAPTURE_NAME_BYTES];
    bool is_number;
    const char *text; /* points into the line or the pattern */
    size_t size;
};

struct captures {
    struct capture items[MOST_CAPTURES];
    size_t count;
};

/* `out` may be NULL. */
bool pattern_match(const char *pattern, const char *line, struct captures *out);
/* New. */
char *capture_text(const struct capture *capture);
