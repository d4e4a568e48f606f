#include "workload/figure.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "reader/text/number.h"
#include "reader/text/unit.h"

#define DIGITS "0123456789"
#define BLANKS " \t"

static bool is_digit(char c)
{
    return isdigit((unsigned char)c);
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

/* Whether `at` lies after the first digit of a run of digits and marks. */
static bool is_inside_digits(const char *line, const char *at, const char *marks)
{
    return (at > line && is_digit(at[-1])) ||
           (at > line + 1 && is_one_of(at[-1], marks) && is_digit(at[-2]));
}

static bool may_start_number(const char *word, const char *at)
{
    if (is_digit(*at))
        return !is_inside_digits(word, at, ".,");
    /* Not the dash of "run-5", nor the dots of "done...5". */
    return is_one_of(*at, "-.\xe2") && (at == word || is_one_of(at[-1], "=:([~"));
}

/* The 1 of "1m30s" or "1:30", if `at` is the 30; NULL if there is none, or it is zero. */
static const char *larger_part_of_time(const char *word, const char *at)
{
    if (at == word || !(is_one_of(at[-1], "mh") || (at[-1] == ':' && strspn(at, DIGITS) == 2)))
        return NULL;

    const char *start = at - 1;
    while (start > word && is_digit(start[-1]))
        start--;
    if (start > word && isalpha((unsigned char)start[-1]) && start[-1] != 'h')
        return NULL;
    return is_digit(start[strspn(start, "0")]) ? start : larger_part_of_time(word, start);
}

static bool has_smaller_part_of_time(const char *end)
{
    return (is_one_of(*end, "mh") && is_digit(end[1])) ||
           (*end == ':' && strspn(end + 1, DIGITS) == 2);
}

/* `at` to `end` were read as `value`. Only their word counts, since blanks part columns. */
static bool check_whole(const struct capture *capture, const char *at, const char *end,
                        double value, struct error *err)
{
    const char *from = at, *to = end + strcspn(end, BLANKS);
    const char before[] = {*(at > capture->line ? at - 1 : " "), '(', '\0'},
               after[] = {')', *end, 0};

    if (!is_one_of(*before, ",:") || !strstr(capture->source, before)) {
        while (from > capture->line && !is_one_of(from[-1], BLANKS))
            from--;
    }
    if (is_one_of(*end, ",:") && strstr(capture->source, after))
        to = end;

    SCOPED(mem_free) char *word = text_copy_n(from, (size_t)(to - from));
    const char *own = word + (at - from);
    for (const char *start = word; start <= own; start++) {
        const char *whole_end = start;
        double whole;

        if ((start == own || may_start_number(word, start)) &&
            number_scan(&whole_end, LONE_AS_IN_ENGLISH, &whole) && whole_end > own &&
            whole != value)
            return error_set(err, ERROR_FAILED,
                             "it captured '%.*s', which is only a part of the number '%.*s'",
                             (int)(end - at), at, (int)(whole_end - start), start);
    }
    if ((is_digit(*own) && is_inside_digits(word, own, ".")) || larger_part_of_time(word, own) ||
        has_smaller_part_of_time(word + (end - from)))
        return error_set(err, ERROR_FAILED, "it captured '%.*s', which is only a part of '%s'",
                         (int)(end - at), at, word);
    return true;
}

/* The worth of the last digit: the distance to a neighbour shows it in any notation. */
static double printed_step(const char *at, const char *end, double value)
{
    SCOPED(mem_free) char *text = text_copy_n(at, (size_t)(end - at));
    char *last = text + strcspn(text, "eE") - 1;
    const int digit = *last - '0', other = digit < 5 ? digit + 1 : digit - 1;
    const char *cursor = text;
    double neighbour;

    *last = (char)('0' + other);
    return number_scan(&cursor, LONE_AS_IN_ENGLISH, &neighbour) ? fabs(neighbour - value) : 0;
}

/* Copies the word that `text` starts with, unless it is a number or the next figure's label. */
static const char *take_word(const char *text, char *out, size_t room)
{
    text += strspn(text, BLANKS);
    size_t size = strcspn(text, BLANKS ",;:=|()[]{}<>\"'");
    const bool is_label = is_one_of(text[size], ":=");

    while (size > 0 && text[size - 1] == '.')
        size--;
    if (is_label || is_one_of(*text, DIGITS "+-.") || (*text == '/' && is_digit(text[1])))
        size = 0;
    snprintf(out, room, "%.*s", (int)size, text);
    return text + size;
}

/* One word, or a multiplier and one: "k ops/s". */
static void take_unit(const char *text, char out[FIGURE_UNIT_SIZE])
{
    char word[FIGURE_UNIT_SIZE / 2], next[FIGURE_UNIT_SIZE / 2] = "";

    text = take_word(text, word, sizeof word);
    const struct unit *unit = unit_find(word);
    if (unit && !*unit->base)
        take_word(text, next, sizeof next);
    snprintf(out, FIGURE_UNIT_SIZE, "%s%s%s", word, *next ? " " : "", next);
}

struct scale {
    double factor;
    const char *base; /* NULL if `word` is no known unit */
    const char *word; /* what follows a multiplier */
};

static struct scale scale_of(const char *text)
{
    SCOPED(mem_free) char *first = text_copy_n(text, strcspn(text, " "));
    const struct unit *unit = unit_find(first);

    if (!unit || *unit->base)
        return (struct scale){unit ? unit->factor : 1, unit ? unit->base : NULL, text};

    struct scale rest = scale_of(text + strlen(first) + (text[strlen(first)] == ' '));
    rest.factor *= unit->factor;
    return rest;
}

bool figure_read(const struct capture *capture, struct figure *out, struct error *err)
{
    SCOPED(mem_free)
    char *captured = text_copy_n(capture->line + capture->start, capture->end - capture->start);
    const size_t lead = capture->is_group ? strspn(captured, BLANKS) : strcspn(captured, DIGITS);
    const char *cursor = captured + lead;

    *out = (struct figure){0};
    if (!number_scan(&cursor, LONE_AS_IN_ENGLISH, &out->value) || number_is_wrapped(out->value))
        return error_set(err, ERROR_FAILED, "it captured '%s', which is not a usable number",
                         captured);
    if (!capture->is_group && strpbrk(cursor, DIGITS) && !unit_find(cursor + strspn(cursor, " ")))
        return error_set(err, ERROR_FAILED,
                         "'%s' holds more than one number; put parentheses around the one to take",
                         captured);

    const char *at = capture->line + capture->start + lead, *end = at + (cursor - captured) - lead;
    if (!check_whole(capture, at, end, out->value, err))
        return false;

    const char *suffix = text_trim(captured + (cursor - captured));
    const struct unit *unit = unit_find(suffix);
    if (!unit && *suffix && capture->is_group)
        return error_set(err, ERROR_FAILED,
                         "it captured the unknown unit '%s'; capture the number alone", suffix);
    if (unit && *unit->base)
        snprintf(out->unit, sizeof out->unit, "%s", out->base = unit->base);
    else
        take_unit(unit ? capture->line + capture->end : end, out->unit);

    const double step = printed_step(at, end, out->value), factor = unit ? unit->factor : 1;
    const bool is_count =
        fabs(step - 1) < 1e-3 && !unit && !scale_of(out->unit).base && fabs(out->value) >= 100;
    out->step = is_count ? 0 : step * factor;
    out->value *= factor;
    return true;
}

static bool is_plural_of(const char *word, const char *singular)
{
    return *singular && text_starts(word, singular) && text_equal(word + strlen(singular), "s");
}

enum conversion figure_convert(struct figure *figure, const char *unit)
{
    const struct scale from = scale_of(figure->unit), to = scale_of(unit);

    if ((is_plural_of(figure->unit, unit) || is_plural_of(unit, figure->unit)) &&
        !(from.base && to.base))
        return CONVERTED; /* "1 byte" beside "2 bytes"; but "m" and "ms" are two units */
    if (!text_equal(from.base, to.base))
        return CONVERSION_IMPOSSIBLE;
    figure->value *= from.factor / to.factor;
    figure->step *= from.factor / to.factor;
    return from.base || text_equal(from.word, to.word) ? CONVERTED : CONVERSION_DOUBTFUL;
}

bool figure_needs_clock(const struct figure *figure)
{
    const char *base = scale_of(figure->unit).base;

    return base && !text_equal(base, "B");
}
