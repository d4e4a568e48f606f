/* Text as people save it, handed out as clean UTF-8 lines, in constant memory. Byte order marks,
 * UTF-16, Windows-1252, every kind of line end and terminal colours are dealt with here alone. */
#pragma once

#include <stdint.h>

#include "base/buf.h"
#include "base/error.h"

enum encoding { ENCODING_BYTES, ENCODING_UTF16_LE, ENCODING_UTF16_BE };

/* Borrows the descriptor or the memory that it reads. */
struct lines {
    size_t number;   /* of the last line handed out, from 1 */
    bool unfinished; /* that line had no line end, so it may have been cut */
    bool is_binary;  /* judged by the first bytes */

    int fd;
    const char *memory;
    uint64_t size, offset;
    enum encoding encoding;
    uint32_t surrogate;
    struct buf window, cleaned;
    size_t at;
    int failure; /* an errno; EOVERFLOW for a line beyond the limit */
};

void lines_from_memory(struct lines *lines, const char *bytes, size_t size);
void lines_from_file(struct lines *lines, int fd, uint64_t size);
void lines_rewind(struct lines *lines);
/* The caller may change the line, which lasts until the next call. NULL at the end, or after a
 * failure: lines_check tells which. */
char *lines_next(struct lines *lines);
bool lines_check(const struct lines *lines, struct error *err);
void lines_release(struct lines *lines);
