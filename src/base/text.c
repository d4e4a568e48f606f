#include "base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

char *text_copy(const char *text)
{
    return text ? text_copy_n(text, strlen(text)) : NULL;
}

char *text_copy_n(const char *text, size_t size)
{
    char *copy = mem_new(size + 1, 1);

    if (size)
        memcpy(copy, text, size);
    return copy;
}

char *text_format(const char *fmt, ...)
{
    struct buf out = {0};
    va_list args;

    va_start(args, fmt);
    buf_vprintf(&out, fmt, args);
    va_end(args);
    return buf_take(&out);
}

void text_assign(char **slot, const char *text)
{
    char *copy = text_copy(text);

    free(*slot);
    *slot = copy;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    const size_t size = strlen(text), suffix_size = strlen(suffix);

    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

char *text_past_mark(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";

    return (char *)text + (text_starts(text, mark) ? strlen(mark) : 0);
}

char *text_lower(char *text)
{
    for (char *at = text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return text;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t size = strlen(text);
    while (size > 0 && isspace((unsigned char)text[size - 1]))
        size--;
    text[size] = '\0';
    return text;
}

char *text_field(const char *lines, const char *key)
{
    for (const char *line = lines; *line;) {
        const char *end = strchrnul(line, '\n');

        if (text_starts(line, key)) {
            const char *colon = line + strlen(key);

            colon += strspn(colon, " \t");
            if (*colon == ':') {
                const char *value = colon + 1 + strspn(colon + 1, " \t");

                while (end > value && isspace((unsigned char)end[-1]))
                    end--;
                return text_copy_n(value, (size_t)(end - value));
            }
        }
        line = *end ? end + 1 : end;
    }
    return NULL;
}

int text_natural_compare(const char *a, const char *b)
{
    const char *x = a, *y = b;

    while (*x && *y) {
        if (isdigit((unsigned char)*x) && isdigit((unsigned char)*y)) {
            x += strspn(x, "0");
            y += strspn(y, "0");
            const size_t x_digits = strspn(x, "0123456789"), y_digits = strspn(y, "0123456789");
            if (x_digits != y_digits)
                return x_digits < y_digits ? -1 : 1;
            const int order = strncmp(x, y, x_digits);
            if (order != 0)
                return order;
            x += x_digits;
            y += y_digits;
        } else if (*x == *y) {
            x++;
            y++;
        } else {
            break;
        }
    }
    return *x == *y ? strcmp(a, b) : (unsigned char)*x - (unsigned char)*y;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edits that turn one word into the other; swapping two neighbours counts as one. */
static size_t edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 63 };
    size_t edits[LONGEST + 1][LONGEST + 1];
    const size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            const bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            size_t best = smaller(edits[i - 1][j], edits[i][j - 1]) + 1;

            best = smaller(best, edits[i - 1][j - 1] + !same);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[rows][columns];
}

const char *text_nearest(const char *word, const char *const *candidates, size_t count)
{
    const size_t tolerated = 1 + strlen(word) / 3;
    const char *nearest = NULL;
    size_t least = SIZE_MAX;

    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, candidates[i]);

        if (strlen(word) >= 3 && text_starts(candidates[i], word))
            distance = smaller(distance, tolerated);
        if (distance <= tolerated && distance < least) {
            least = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}

void text_shell_quote(struct buf *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";

    if (*word && word[strspn(word, plain)] == '\0') {
        buf_puts(out, word);
        return;
    }
    buf_putc(out, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            buf_puts(out, "'\\''");
        else
            buf_putc(out, *word);
    }
    buf_putc(out, '\'');
}

char *text_one_line(const char *text)
{
    struct buf line = {0};

    while (*text) {
        const size_t size = strcspn(text, "\r\n\t");

        buf_add(&line, text, size);
        text += size + strspn(text + size, "\r\n\t ");
        if (*text)
            buf_putc(&line, ' ');
    }
    return buf_take(&line);
}

/* Bytes in the printable, well-formed UTF-8 character at `at`; 0 if there is none. */
static size_t printable_size(const unsigned char *at)
{
    static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};

    if (*at < 0x80)
        return *at >= ' ' && *at != 0x7f;
    if (*at < 0xc2 || *at > 0xf4)
        return 0;
    const size_t size = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2;
    uint32_t code = *at & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code >= least[size] && code <= 0x10ffff && !surrogate && !reorders ? size : 0;
}

void text_printable(struct buf *out, const char *text, bool keep_lines)
{
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const size_t size = keep_lines && (*at == '\n' || *at == '\t') ? 1 : printable_size(at);

        if (size)
            buf_add(out, at, size);
        else
            buf_printf(out, "\\x%02x", *at);
        at += size ? size : 1;
    }
}
