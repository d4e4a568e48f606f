/* The one message for a name that ktoll does not know. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

/* ERROR_USAGE: "unknown WHAT 'word'", with the nearest of `known`, or all of them if they are few.
 * `prefix` goes before each name. Yields false. */
#define error_unknown(...) (error_record_unknown(__VA_ARGS__), error_false())
void error_record_unknown(struct error *err, const char *what, const char *prefix, const char *word,
                          const struct strlist *known);
/* For a caller that knows better what was meant; that may be NULL. */
void error_record_slip(struct error *err, const char *what, const char *prefix, const char *word,
                       const char *meant);
