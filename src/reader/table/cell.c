#include "reader/table/cell.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "reader/table/naming.h"
#include "reader/text/unit.h"

#define GAPS \
    "na n/a n.a. nan -nan null - -- ? inf -inf +inf \\n \u2013 \u2014 #n/a #div/0! #value! #num!"

/* The size of what comes before "± 0.4", or of all of it. */
static size_t size_before_spread(const char *text)
{
    size_t size = 0;

    while (text[size] && !text_starts(text + size, "\u00b1") && !text_starts(text + size, "+-") &&
           !text_starts(text + size, "+/-"))
        size++;
    while (size > 0 && isblank((unsigned char)text[size - 1]))
        size--;
    return size;
}

/* A time of day has no fraction, and is not taken for a duration. */
static bool parse_minutes(const char *rest, struct cell *cell)
{
    const char *seconds_text = rest + 1;
    double seconds;

    if ((*rest != 'm' && *rest != ':') || !isdigit((unsigned char)rest[1]) ||
        !number_scan(&seconds_text, LONE_IS_DECIMAL, &seconds))
        return false;
    if (*rest == 'm' ? !text_equal(seconds_text, "s") : *seconds_text || !strpbrk(rest, ".,"))
        return false;
    seconds += 60 * cell->number.with_point;
    cell->number = (struct number){cell->number.size, true, true, seconds, seconds};
    cell->unit[0] = 's';
    cell->kind = CELL_NUMBER;
    return true;
}

struct cell cell_parse(const char *text)
{
    struct cell cell = {.kind = CELL_TEXT};

    text += strspn(text, " \t");
    if (!*text)
        return (struct cell){.kind = CELL_EMPTY};
    if (!number_parse(text, &cell.number))
        return (struct cell){.kind = name_is_among(text, GAPS) ? CELL_MISSING : CELL_TEXT};

    const char *rest = text + cell.number.size;
    if (parse_minutes(rest, &cell))
        return cell;
    rest += strspn(rest, " \t");

    const size_t size = size_before_spread(rest);
    if (size >= sizeof cell.unit)
        return cell;
    memcpy(cell.unit, rest, size);

    const struct unit *unit = unit_find(cell.unit);
    cell.is_relative = size > 0 && name_is_among(cell.unit, "% x \u00d7");
    cell.is_size = unit && (!*unit->base || text_equal(unit->base, "B"));
    if (size == 0 || unit || cell.is_relative ||
        (name_is_quotient(cell.unit) && !strpbrk(cell.unit, "0123456789,;")))
        cell.kind = CELL_NUMBER;
    return cell;
}

const char *cell_unguarded(const char *text)
{
    const char *first = text[0] == '\'' ? text + 1 + strspn(text + 1, " ") : "";

    return *first && strchr("=+-@'\t\n", *first) ? text + 1 : text;
}
