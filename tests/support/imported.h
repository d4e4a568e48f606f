/* Imports from memory, for the readers' property tests and fuzzers. */
#pragma once

#include "import/import.h"

/* Imports `bytes` as one file, or with `twice` as two variants of the same content. */
bool import_bytes(const void *bytes, size_t size, bool twice, const struct import_options *options,
                  struct dataset *out, struct error *err);

/* Imports and reports `bytes` in several ways. Gives what is wrong with the outcome, or NULL: any
 * input at all must end in a sound dataset or in an error for the user. */
const char *import_find_fault(const void *bytes, size_t size);
