#include "reader/table/cell.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

static const char *const gaps[] = {
    "na",   "n/a",  "n.a.", "nan",    "-nan",   "null", "-",       "--",      "?",     "inf",
    "-inf", "+inf", "\\n",  "\u2013", "\u2014", "#n/a", "#div/0!", "#value!", "#num!",
};

static bool is_gap(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        if (strcasecmp(text, gaps[i]) == 0)
            return true;
    }
    return false;
}

static bool starts_spread(const char *text)
{
    return text_starts(text, "\u00b1") || text_starts(text, "+-") || text_starts(text, "+/-");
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
    cell->unit = unit_find("s");
    return true;
}

struct cell cell_parse(const char *text)
{
    struct cell cell = {.kind = CELL_TEXT};
    char word[16];

    text += strspn(text, " \t");
    if (!*text)
        return (struct cell){.kind = CELL_EMPTY};
    if (!number_parse(text, &cell.number))
        return (struct cell){.kind = is_gap(text) ? CELL_MISSING : CELL_TEXT};

    const char *rest = text + cell.number.size;
    if (parse_minutes(rest, &cell))
        rest = "";
    rest += strspn(rest, " \t");
    if (*rest && !starts_spread(rest)) {
        const size_t size = strcspn(rest, " \t");

        snprintf(word, sizeof word, "%.*s", (int)(size < sizeof word ? size : sizeof word), rest);
        cell.unit = unit_find(word);
        cell.is_relative =
            text_equal(word, "%") || text_equal(word, "x") || text_equal(word, "\u00d7");
        if (!cell.unit && !cell.is_relative)
            return cell;
        rest += size + strspn(rest + size, " \t");
    }
    if (!*rest || starts_spread(rest))
        cell.kind = CELL_NUMBER;
    return cell;
}
