#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Appends the bytes, decompressed if they are gzip, xz or the like. False if they are damaged, or
 * come to more than `limit`. */
bool unpack_bytes(const struct buf *packed, size_t limit, struct buf *out);
/* Likewise, from a file. Fails with ERROR_USAGE. */
bool unpack_file(const char *path, size_t limit, struct buf *out, struct error *err);
