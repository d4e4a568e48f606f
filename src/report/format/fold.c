#include "report/format/fold.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

static locale_t utf8_locale;

static void open_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* Steps over one character, and gives its width. */
static size_t step(const char **at)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const unsigned char first = (unsigned char)*(*at)++;
    unsigned code = first & (first >= 0xf0 ? 0x07U : first >= 0xe0 ? 0x0fU : 0x1fU);

    if (first < 0x80)
        return first == '\t' ? 8 : 1;
    while ((**at & 0xc0) == 0x80)
        code = code << 6 | ((unsigned char)*(*at)++ & 0x3fU);
    pthread_once(&once, open_locale);
    if (!utf8_locale)
        return 1;
    locale_t former = uselocale(utf8_locale);
    const int width = wcwidth((wchar_t)code);
    uselocale(former);
    return width < 0 ? 1 : (size_t)width;
}

size_t fold_width(const char *text)
{
    size_t width = 0;

    while (*text)
        width += step(&text);
    return width;
}

/* The end of as much as fits, which is at least one character. */
static const char *fitting_end(const char *text, size_t width)
{
    const char *end = text;

    for (size_t used = 0; *end;) {
        const char *next = end;

        used += step(&next);
        if (used > width && end > text)
            break;
        end = next;
    }
    return end;
}

static void fold(const char *text, size_t width, bool cuts_words, struct strlist *lines)
{
    do {
        const char *end = fitting_end(text, width);
        const char *blank = *end ? memrchr(text, ' ', (size_t)(end - text) + 1) : NULL;

        if (blank && blank > text)
            end = blank;
        else if (!cuts_words)
            end += strcspn(end, " ");
        strlist_addf(lines, "%.*s", (int)(end - text), text);
        text = end + strspn(end, " ");
    } while (*text);
}

void fold_lines(const char *text, size_t width, struct strlist *lines)
{
    fold(text, width, true, lines);
}

void fold_at_blanks(const char *text, size_t width, struct strlist *lines)
{
    fold(text, width, false, lines);
}

/* Where to break a command before `most`: at a blank between words, if there is one. Follows the
 * quotation in *quoted. */
static const char *command_break(const char *from, const char *most, bool *quoted, bool *at_blank)
{
    const char *blank = NULL, *at = from;

    for (; at < most; at++) {
        if (*at == '\'')
            *quoted = !*quoted;
        else if (!*quoted && *at == '\\' && at + 1 == most)
            break;
        else if (!*quoted && *at == '\\')
            at++;
        else if (!*quoted && *at == ' ' && at > from)
            blank = at;
    }
    *at_blank = blank != NULL;
    return blank ? blank : at;
}

void fold_command(const char *shell_line, size_t indent, size_t width, struct strlist *lines)
{
    size_t margin = indent;
    bool quoted = false, reopens = false, at_blank;

    for (;;) {
        const size_t room = width - margin - reopens;
        const char *end = strchrnul(shell_line, '\n');
        const bool fits = fitting_end(shell_line, room) >= end;
        const char *cut = command_break(shell_line, fits ? end : fitting_end(shell_line, room - 2),
                                        &quoted, &at_blank);
        const char *closing = fits ? "" : at_blank ? " \\" : quoted ? "'\\" : "\\";

        strlist_addf(lines, "%*s%s%.*s%s", (int)margin, "", reopens ? "'" : "",
                     (int)((fits ? end : cut) - shell_line), shell_line, closing);
        if (fits && !*end)
            return;
        at_blank = at_blank && !fits;
        quoted = quoted && !at_blank;
        reopens = quoted && !fits;
        margin = at_blank ? indent + 4 : 0;
        shell_line = fits ? end + 1 : cut + at_blank;
    }
}
