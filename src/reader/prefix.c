#include "reader/prefix.h"

#include <ctype.h>
#include <string.h>

#include "reader/text/scan.h"

bool prefix_can_end(const char *line, size_t size)
{
    if (size < 2 || size >= PREFIX_BYTES || (line[size] && !isblank((unsigned char)line[size])) ||
        memchr(line, '"', size))
        return false;
    /* A time stamp may end in a digit or Z, but then has a colon: a row's first number has none. */
    return strchr(":|]>", line[size - 1]) ||
           (strchr("0123456789Z", line[size - 1]) && memchr(line, ':', size));
}

static bool names_day_or_month(const char *text)
{
    static const char names[] = "MonTueWedThuFriSatSunJanFebMarAprMayJunJulAugSepOctNovDec";

    for (const char *name = names; isupper((unsigned char)*text) && *name; name += 3) {
        if (strncmp(text, name, 3) == 0)
            return true;
    }
    return false;
}

size_t prefix_size_in(const char *line, const char *prefix)
{
    const char *start = line;

    while (*prefix) {
        line += strspn(line, " \t");
        prefix += strspn(prefix, " \t");
        if (isdigit((unsigned char)*prefix) && isdigit((unsigned char)*line)) {
            line += strspn(line, "0123456789");
            prefix += strspn(prefix, "0123456789");
        } else if (names_day_or_month(prefix) && names_day_or_month(line)) {
            line += 3;
            prefix += 3;
        } else if (*prefix && *line++ != *prefix++) {
            return 0;
        }
    }
    return (size_t)(line - start);
}

char *prefix_next_line(struct lines *lines)
{
    char *line = lines_next(lines);

    return line ? line + prefix_size_in(line, lines->prefix) : NULL;
}

const char *prefix_next_content(struct lines *lines)
{
    const char *line = prefix_next_line(lines);

    return line ? scan_content(line) : NULL;
}
