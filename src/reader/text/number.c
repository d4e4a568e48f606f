#include "reader/text/number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { MOST_CHARACTERS = 400 };

/* A number's text, with each mark that can only group reduced to an apostrophe. */
struct spelling {
    char text[MOST_CHARACTERS + 1];
    size_t size;
    bool has_marks;
};

static size_t digits_at(const char *text)
{
    size_t count = 0;

    while (isdigit((unsigned char)text[count]))
        count++;
    return count;
}

static size_t group_mark_size(const char *text)
{
    if (*text == ' ' || *text == '\'')
        return 1;
    if (text[0] == '\xc2' && text[1] == '\xa0')
        return 2;
    return text_starts(text, "\u2019") ? 3 : 0;
}

/* Copies digits and the marks between them; returns the end. */
static const char *spell(const char *text, struct spelling *out)
{
    for (;;) {
        const size_t run = digits_at(text);

        if (out->size + run + 1 >= MOST_CHARACTERS)
            return NULL;
        memcpy(out->text + out->size, text, run);
        out->size += run;
        text += run;

        const size_t mark = run > 0 && run <= 3 ? group_mark_size(text) : 0;
        if ((*text == '.' || *text == ',') && isdigit((unsigned char)text[1])) {
            out->text[out->size++] = *text++;
        } else if (mark && digits_at(text + mark) == 3) {
            out->text[out->size++] = '\'';
            text += mark;
        } else {
            out->text[out->size] = '\0';
            return text;
        }
        out->has_marks = true;
    }
}

/* Groups are of three digits, or in India of two before the last. */
static bool groups_fit(const char *text, const char *end)
{
    const size_t first = digits_at(text);
    const char mark = text[first];

    if (text + first == end)
        return true;
    if (first == 0 || first > 3 || text[0] == '0')
        return false;
    for (text += first; text < end;) {
        const size_t run = digits_at(text + 1);

        if (*text != mark)
            return false;
        text += 1 + run;
        if (run != 3 && !(run == 2 && mark == ',' && first <= 2 && text < end))
            return false;
    }
    return true;
}

static bool value_with(const struct spelling *spelling, char decimal, const char *exponent,
                       size_t exponent_size, double *out)
{
    const char *end = spelling->text + spelling->size;
    const char *mark = strchr(spelling->text, decimal);
    char plain[MOST_CHARACTERS + 16];
    size_t size = 0;

    if (mark && mark + 1 + digits_at(mark + 1) != end)
        return false;
    if (!groups_fit(spelling->text, mark ? mark : end))
        return false;
    if (exponent_size > 0 && !mark && spelling->has_marks)
        return false;
    for (const char *c = spelling->text; c < end; c++) {
        if (c == mark || isdigit((unsigned char)*c))
            plain[size++] = (char)(c == mark ? '.' : *c);
    }
    /* Up to 15 digits are exact, as are these powers, so one division rounds as strtod does. */
    if (exponent_size == 0 && size <= 15) {
        double whole = 0, scale = 1;

        for (size_t i = 0; i < size; i++)
            whole = plain[i] == '.' ? whole : whole * 10 + (plain[i] - '0');
        for (const char *c = mark ? mark + 1 : end; c < end; c++)
            scale *= 10;
        *out = whole / scale;
        return true;
    }
    memcpy(plain + size, exponent, exponent_size);
    plain[size + exponent_size] = '\0';
    *out = strtod(plain, NULL);
    return true;
}

static size_t exponent_size_at(const char *text)
{
    if (*text != 'e' && *text != 'E')
        return 0;
    const size_t head = text[1] == '+' || text[1] == '-' ? 2 : 1;
    const size_t run = digits_at(text + head);
    return run > 0 && run <= 4 ? head + run : 0;
}

bool number_parse(const char *text, struct number *out)
{
    const size_t minus = *text == '-' ? 1 : *text == '\xe2' && text_starts(text, "\u2212") ? 3 : 0;
    const char *digits = text + (minus ? minus : *text == '+');
    struct spelling spelling;

    spelling.size = 0;
    spelling.has_marks = false;
    const char *end = spell(digits, &spelling);
    /* A stray byte may be a thousands separator. */
    if (!end || end == digits || (text_starts(end, "\\x") && strlen(end) > 4 && digits_at(end + 4)))
        return false;

    const size_t exponent = exponent_size_at(end);
    *out = (struct number){.size = (size_t)(end - text) + exponent};
    out->fits_point = value_with(&spelling, '.', end, exponent, &out->with_point);
    if (spelling.has_marks) {
        out->fits_comma = value_with(&spelling, ',', end, exponent, &out->with_comma);
    } else {
        out->fits_comma = true;
        out->with_comma = out->with_point;
    }
    if (minus) {
        out->with_point = -out->with_point;
        out->with_comma = -out->with_comma;
    }
    return out->fits_point || out->fits_comma;
}

bool number_scan(const char **cursor, enum lone_mark lone, double *out)
{
    const char *text = *cursor + strspn(*cursor, " \t");
    struct number number;

    if (!number_parse(text, &number))
        return false;
    *cursor = text + number.size;
    *out = number.fits_point ? number.with_point : number.with_comma;
    if (number_is_ambiguous(&number) && lone != LONE_AS_IN_ENGLISH) {
        const bool point_is_less = fabs(number.with_point) < fabs(number.with_comma);

        *out = point_is_less == (lone == LONE_IS_DECIMAL) ? number.with_point : number.with_comma;
    }
    return true;
}

bool number_is_wrapped(double value)
{
    return !(fabs(value) < 0x1p63);
}
