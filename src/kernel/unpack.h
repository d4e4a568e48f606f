#pragma once

#include <stdbool.h>

#include "base/buf.h"

/* Appends the bytes, decompressed if they are gzip, xz or the like. False if they are damaged, or
 * come to more than `limit`. */
bool unpack_bytes(const struct buf *packed, size_t limit, struct buf *out);
