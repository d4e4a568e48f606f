/* The text of a .config. Symbols have their CONFIG_ prefix. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/strmap.h"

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
