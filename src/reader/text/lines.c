#include "reader/text/lines.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "reader/bounds.h"

enum { CHUNK_BYTES = 32 << 10, SNIFF_BYTES = 256, ESCAPE = 0x1b, REPLACEMENT = 0xfffd };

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

/* Without a byte order mark, UTF-16 shows in the zero half of each ASCII character. */
static void sniff(struct lines *lines)
{
    unsigned char head[SNIFF_BYTES] = {0};
    const size_t size = fetch(lines, 0, head, sizeof head);
    size_t zeros[2] = {0};

    for (size_t i = 0; i < size; i++)
        zeros[i % 2] += head[i] == 0;
    if ((head[0] == 0xff && head[1] == 0xfe) || (zeros[1] > size / 4 && !zeros[0]))
        lines->encoding = ENCODING_UTF16_LE;
    else if ((head[0] == 0xfe && head[1] == 0xff) || (zeros[0] > size / 4 && !zeros[1]))
        lines->encoding = ENCODING_UTF16_BE;
    else
        lines->is_binary = zeros[0] + zeros[1] > 1;
}

void lines_from_memory(struct lines *lines, const char *bytes, size_t size)
{
    *lines = (struct lines){.fd = -1, .memory = bytes, .size = size};
    sniff(lines);
}

void lines_from_file(struct lines *lines, int fd, uint64_t size)
{
    *lines = (struct lines){.fd = fd, .size = size};
    sniff(lines);
}

void lines_rewind(struct lines *lines)
{
    lines->number = lines->at = 0;
    lines->offset = lines->surrogate = 0;
    buf_truncate(&lines->window, 0);
}

static void put_utf8(struct buf *out, uint32_t code)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    const unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;

    buf_putc(out, (char)(leads[more] | code >> 6 * more));
    for (unsigned i = more; i-- > 0;)
        buf_putc(out, (char)(0x80 | (code >> 6 * i & 0x3f)));
}

static void put_utf16(struct lines *lines, uint32_t unit)
{
    const uint32_t first = lines->surrogate;

    lines->surrogate = (unit & 0xfc00) == 0xd800 ? unit : 0;
    if ((unit & 0xfc00) == 0xdc00)
        unit = first ? 0x10000 + ((first & 0x3ff) << 10) + (unit & 0x3ff) : REPLACEMENT;
    if (!lines->surrogate)
        put_utf8(&lines->window, unit);
}

static bool refill(struct lines *lines)
{
    unsigned char chunk[CHUNK_BYTES];
    const size_t size = fetch(lines, lines->offset, chunk, sizeof chunk);
    const size_t high = lines->encoding == ENCODING_UTF16_LE;

    if (size == 0)
        return false;
    lines->offset += size;
    if (lines->at > 0)
        buf_drop_front(&lines->window, lines->at);
    lines->at = 0;
    if (lines->encoding == ENCODING_BYTES) {
        buf_add(&lines->window, chunk, size);
        return true;
    }
    for (size_t i = 0; i + 1 < size; i += 2)
        put_utf16(lines, (uint32_t)chunk[i + high] << 8 | chunk[i + 1 - high]);
    return true;
}

/* The size of the valid sequence at `text`, or 0. */
static size_t decode_utf8(const unsigned char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const size_t size = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;

    if (text[0] < 0xc2 || text[0] > 0xf4)
        return 0;
    *code = text[0] & (0xffU >> (size + 1));
    for (size_t i = 1; i < size; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3fU);
    }
    return *code >= least[size] && *code <= 0x10ffff && (*code & ~0x7ffU) != 0xd800 ? size : 0;
}

/* Windows-1252 is Latin-1, but for these. */
static uint32_t decode_windows(unsigned char byte)
{
    static const uint16_t marks[] = {0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014};

    if (byte >= 0x91 && byte <= 0x97)
        return marks[byte - 0x91];
    return byte == 0x80 ? 0x20ac : byte < 0xa0 ? REPLACEMENT : byte;
}

/* A no-break space between digits groups thousands, so it stays apart from a plain one. */
static void put_character(struct buf *out, uint32_t code, bool digit_follows)
{
    if (code == 0xa0 || code == 0x202f || code == 0x2009) {
        const bool groups =
            digit_follows && out->size > 0 && isdigit((unsigned char)out->data[out->size - 1]);

        put_utf8(out, groups ? 0xa0 : ' ');
    } else if (code != 0xfeff && code != 0x200b) {
        put_utf8(out, code);
    }
}

static char *clean(struct buf *out, const unsigned char *text, size_t size)
{
    buf_truncate(out, 0);
    buf_reserve(out, size);
    for (size_t i = 0; i < size;) {
        uint32_t code = text[i];

        if (code == ESCAPE && text[i + 1] == '[') {
            i += 2 + strspn((const char *)text + i + 2, "0123456789;?");
            i += i < size;
        } else if (code < 0x80) {
            if (code != 0 && code != 0x1a) /* the end-of-file mark of DOS */
                buf_putc(out, (char)code);
            i++;
        } else {
            const size_t used = decode_utf8(text + i, &code);

            code = used ? code : decode_windows(text[i]);
            i += used ? used : 1;
            put_character(out, code, isdigit(text[i]));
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
    return plain ? line : clean(&lines->cleaned, (const unsigned char *)line, size);
}

bool lines_check(const struct lines *lines, struct error *err)
{
    if (lines->failure == EOVERFLOW)
        return error_set(err, ERROR_USAGE, "line %zu is longer than the limit of %d MiB",
                         lines->number + 1, MOST_LINE_BYTES >> 20);
    if (lines->failure)
        return error_set(err, ERROR_USAGE, "cannot read it: %s", strerror(lines->failure));
    return true;
}

void lines_release(struct lines *lines)
{
    buf_release(&lines->window);
    buf_release(&lines->cleaned);
}
