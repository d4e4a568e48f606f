/* Text as people save it, handed out as clean UTF-8 lines, in constant memory. Encodings, every
 * kind of line end and terminal colours are dealt with here alone. */
#pragma once

#include <iconv.h>
#include <stdint.h>

#include "base/buf.h"
#include "base/error.h"

#define ENCODING_REMEDY "name its encoding, as in --encoding windows-1252 or --encoding utf-16le"

enum { PREFIX_BYTES = 160 };

/* Borrows the descriptor or the memory that it reads. */
struct lines {
    size_t number;             /* of the last line handed out, from 1 */
    bool unfinished;           /* that line had no line end, so it may have been cut */
    bool is_binary;            /* judged by the first bytes */
    bool has_strays;           /* bytes that are not UTF-8, which are handed out as \xNN */
    char prefix[PREFIX_BYTES]; /* for reader/prefix.h: an example of it, or empty */

    int fd;
    const char *memory;
    uint64_t size, offset;
    const char *encoding;
    iconv_t decoder;
    struct buf window, cleaned;
    size_t at;
    int failure; /* an errno; EOVERFLOW for a line beyond the limit, EINVAL for a bad encoding */
};

void lines_from_memory(struct lines *lines, const char *bytes, size_t size);
void lines_from_file(struct lines *lines, int fd, uint64_t size);
/* For text without a byte-order mark, which is otherwise UTF-8. Borrows iconv's `name`, or NULL. */
void lines_use_encoding(struct lines *lines, const char *name);
void lines_rewind(struct lines *lines);
/* The caller may change the line, which lasts until the next call. NULL at the end, or after a
 * failure: lines_check tells which. */
char *lines_next(struct lines *lines);
bool lines_check(const struct lines *lines, struct error *err);
void lines_release(struct lines *lines);
