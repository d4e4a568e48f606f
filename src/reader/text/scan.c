#include "reader/text/scan.h"

#include <ctype.h>
#include <string.h>

#include "reader/text/number.h"

static const char *skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

/* In `pattern`, a 0 stands for any digit. */
static bool has_shape(const char *text, const char *pattern)
{
    for (; *pattern; text++, pattern++) {
        if (*pattern == '0' ? !isdigit((unsigned char)*text) : *text != *pattern)
            return false;
    }
    return true;
}

static const char *skip_time_stamp(const char *text)
{
    const char *stamp = text + (*text == '[');

    if (has_shape(stamp, "0000-00-00") && stamp[10])
        stamp += 11;
    if (!has_shape(stamp, "00:00:00"))
        return text;
    return skip_blanks(stamp + strcspn(stamp, " \t"));
}

const char *scan_content(const char *line)
{
    while (*line == ' ' || *line == '\t' || *line == '>')
        line++;
    return skip_time_stamp(line);
}

static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

const char *scan_after(const char *text, const char *words)
{
    for (; *words; words++) {
        if (*words == ' ')
            text = skip_blanks(text);
        else if (lower(*text++) != *words)
            return NULL;
    }
    return skip_blanks(text);
}

const char *scan_find(const char *text, const char *words)
{
    const char first[] = {*words, (char)toupper((unsigned char)*words), '\0'};

    for (; (text = strpbrk(text, first)); text++) {
        const char *rest = scan_after(text, words);

        if (rest)
            return rest;
    }
    return NULL;
}

bool scan_value(const char *text, const char *words, double *out)
{
    const char *rest = scan_after(text, words);

    return rest && number_scan(&rest, LONE_IS_DECIMAL, out);
}
