/* The text of a .config. Symbols have their CONFIG_ prefix. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/strmap.h"

/* One line's symbol and value, borrowed from the text. One that "is not set" has the value "n". */
struct dotconfig_entry {
    const char *symbol, *value;
    size_t symbol_size, value_size;
};

/* Reads the next entry and moves `*text` past it; false at the end. Other lines are skipped. */
bool dotconfig_next(const char **text, struct dotconfig_entry *out);
/* The first letter of its value: 'y', 'm', or 'n' if it is not set. */
char dotconfig_option(const char *text, const char *symbol);

/* Adds every symbol that is set. */
void dotconfig_parse(const char *text, struct strmap *out);
bool dotconfig_read(const char *path, struct strmap *out, struct error *err);
/* Borrowed; "n" if it is not set. */
const char *dotconfig_value(const struct strmap *config, const char *symbol);
/* What the user typed, as a .config would hold it; new. ERROR_USAGE. */
bool dotconfig_normalise(const char *symbol, const char *typed, char **out, struct error *err);
/* Appends a user's file as the kernel reads it. That would pass over an indented or misspelt line
 * without failing; here the second is ERROR_USAGE. */
bool dotconfig_tidy(char *typed, struct buf *out, struct error *err);
