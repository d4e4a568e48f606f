#include "reader/text/lines.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "reader/bounds.h"

enum { CHUNK_BYTES = 32 << 10, SNIFF_BYTES = 256, ESCAPE = 0x1b };

static size_t fetch(struct lines *lines, uint64_t offset, void *bytes, size_t most)
{
    const size_t wanted = lines->size - offset < most ? (size_t)(lines->size - offset) : most;
    size_t done = 0;

    if (lines->memory) {
        memcpy(bytes, lines->memory + offset, wanted);
        return wanted;
    }
    while (done < wanted) {
        const ssize_t got =
            pread(lines->fd, (char *)bytes + done, wanted - done, (off_t)(offset + done));

        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            lines->failure = errno;
        if (got <= 0)
            break;
        done += (size_t)got;
    }
    return done;
}

static bool refill(struct lines *lines)
{
    char chunk[CHUNK_BYTES], *in = chunk;
    const size_t size = lines->failure ? 0 : fetch(lines, lines->offset, chunk, sizeof chunk);
    size_t left = size;

    if (lines->at > 0)
        buf_drop_front(&lines->window, lines->at);
    lines->at = 0;
    while (left > 0 && !lines->failure) {
        size_t room = CHUNK_BYTES;
        char *out = buf_reserve(&lines->window, room);
        const int fault = iconv(lines->decoder, &in, &left, &out, &room) == (size_t)-1 ? errno : 0;

        buf_truncate(&lines->window, (size_t)(out - lines->window.data));
        if (fault == EINVAL && in > chunk) /* the next chunk has the rest of this character */
            break;
        if (!fault || fault == E2BIG)
            continue;
        if (!text_equal(lines->encoding, "UTF-8"))
            lines->failure = EILSEQ;
        /* Unlike one replacement character, this keeps different names apart. */
        buf_printf(&lines->window, "\\x%02x", (unsigned char)*in++);
        lines->has_strays = true;
        left--;
    }
    lines->offset += size - left;
    return size > 0;
}

void lines_use_encoding(struct lines *lines, const char *name)
{
    static const struct {
        const char *name, *bytes;
        size_t size;
    } marks[] = {
        {"UTF-8", "\xef\xbb\xbf", 3},    {"UTF-16BE", "\xfe\xff", 2},
        {"UTF-16LE", "\xff\xfe", 2},     {"UTF-32BE", "\0\0\xfe\xff", 4},
        {"UTF-32LE", "\xff\xfe\0\0", 4},
    };
    char head[4] = {1, 1, 1, 1};
    size_t zeros = 0;

    lines_release(lines);
    *lines = (struct lines){.fd = lines->fd, .memory = lines->memory, .size = lines->size};
    lines->encoding = name ? name : "UTF-8";
    fetch(lines, 0, head, sizeof head);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (memcmp(head, marks[i].bytes, marks[i].size) == 0)
            lines->encoding = marks[i].name;
    }
    lines->decoder = iconv_open("UTF-8", lines->encoding);
    if ((intptr_t)lines->decoder == -1) {
        lines->decoder = NULL;
        lines->failure = EINVAL;
    }
    refill(lines);
    for (size_t i = 0; i < lines->window.size && i < SNIFF_BYTES; i++)
        zeros += lines->window.data[i] == 0;
    lines->is_binary = zeros > 1;
}

void lines_from_memory(struct lines *lines, const char *bytes, size_t size)
{
    *lines = (struct lines){.fd = -1, .memory = bytes, .size = size};
    lines_use_encoding(lines, NULL);
}

void lines_from_file(struct lines *lines, int fd, uint64_t size)
{
    *lines = (struct lines){.fd = fd, .size = size};
    lines_use_encoding(lines, NULL);
}

void lines_rewind(struct lines *lines)
{
    lines->offset = lines->number = lines->at = 0;
    buf_truncate(&lines->window, 0);
}

static char *clean(struct buf *out, const char *text, size_t size)
{
    buf_truncate(out, 0);
    buf_reserve(out, size);
    for (const char *end = text + size; text < end;) {
        if (text[0] == ESCAPE && text[1] == '[') {
            text += 2 + strspn(text + 2, "0123456789;?");
            text += text < end;
        } else if (text_starts(text, "\ufeff") || text_starts(text, "\u200b")) {
            text += 3;
        } else if (text_starts(text, "\u00a0") || text_starts(text, "\u202f") ||
                   text_starts(text, "\u2009")) {
            /* Between digits it groups thousands, so there it stays apart from a plain space. */
            text += *text == '\xc2' ? 2 : 3;
            buf_puts(out, isdigit((unsigned char)*text) && out->size > 0 &&
                                  isdigit((unsigned char)out->data[out->size - 1])
                              ? "\u00a0"
                              : " ");
        } else {
            if (*text != 0 && *text != 0x1a) /* the end-of-file mark of DOS */
                buf_putc(out, *text);
            text++;
        }
    }
    return out->data;
}

static bool has_byte(struct lines *lines, size_t index)
{
    while (lines->at + index >= lines->window.size) {
        if (!refill(lines))
            return false;
    }
    return true;
}

/* The size of the line end at `index`: LF, CR, CRLF, or the CR CR LF of a double conversion. */
static size_t line_end_size(struct lines *lines, size_t index)
{
    for (size_t i = 0; i < 3 && has_byte(lines, index + i); i++) {
        const char c = lines->window.data[lines->at + index + i];

        if (c == '\n')
            return i + 1;
        if (c != '\r')
            break;
    }
    return has_byte(lines, index);
}

char *lines_next(struct lines *lines)
{
    size_t size = 0;
    bool plain = true;

    while (!lines->failure && has_byte(lines, size)) {
        const unsigned char *text = (const unsigned char *)lines->window.data + lines->at;

        while ((text[size] >= ' ' && text[size] < 0x80) || text[size] == '\t')
            size++;
        if (size > MOST_LINE_BYTES)
            lines->failure = EOVERFLOW;
        if (text[size] == '\n' || text[size] == '\r')
            break;
        if (lines->at + size < lines->window.size) {
            plain = false;
            size++;
        }
    }
    const size_t end_size = line_end_size(lines, size);
    if (lines->failure || size + end_size == 0)
        return NULL;

    char *line = lines->window.data + lines->at;
    line[size] = '\0';
    lines->at += size + end_size;
    lines->number++;
    lines->unfinished = end_size == 0;
    return plain ? line : clean(&lines->cleaned, line, size);
}

bool lines_check(const struct lines *lines, struct error *err)
{
    if (lines->failure == EOVERFLOW)
        return error_set(err, ERROR_USAGE, "line %zu is longer than the limit of %d MiB",
                         lines->number + 1, MOST_LINE_BYTES >> 20);
    if (lines->failure == EINVAL)
        return error_set(err, ERROR_USAGE, "--encoding: '%s' is not one that `iconv -l` lists",
                         lines->encoding);
    if (lines->failure == EILSEQ)
        return error_set(err, ERROR_USAGE, "it is not all in %s; " ENCODING_REMEDY,
                         lines->encoding);
    if (lines->failure)
        return error_set(err, ERROR_USAGE, "cannot read it: %s", strerror(lines->failure));
    return true;
}

void lines_release(struct lines *lines)
{
    if (lines->decoder)
        iconv_close(lines->decoder);
    lines->decoder = NULL;
    buf_release(&lines->window);
    buf_release(&lines->cleaned);
}
