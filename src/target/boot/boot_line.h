/* Kernel command lines, as they are built for a boot and recognised afterwards. */
#pragma once

#include "base/strlist.h"

/* `usual` with `more` (or NULL) after its kernel parameters, and so before any "--". Words that a
 * boot loader adds, and ktoll's own, are left out of `usual`. New. */
char *boot_line_extend(const char *usual, const char *more);
/* Likewise, and without the words of `dropped` (or NULL). */
char *boot_line_change(const char *usual, const struct strlist *dropped, const char *more);

/* Adds what to put at the end of `seen`, and what to take out, so that it means what `wanted` does.
 * A boot loader's own words and quoting do not count. */
void boot_line_compare(const char *wanted, const char *seen, struct strlist *add,
                       struct strlist *remove);
bool boot_line_same(const char *a, const char *b);
