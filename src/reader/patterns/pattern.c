#include "reader/patterns/pattern.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define BLANKS " \t"
#define DIGITS "0123456789"

/* No tool's line needs as many tries, and without a limit a long line could take hours. */
enum { MOST_TRIES = 8000 };

struct matcher {
    struct captures *captures;
    int tries_left;
};

static bool match(struct matcher *matcher, const char *pattern, const char *text);

/* Blanks never group digits here, since they stand between the tools' columns. */
static size_t number_size(const char *text)
{
    size_t size = strspn(text, DIGITS);

    while (size && text[size] && strchr(".,", text[size]) && isdigit((unsigned char)text[size + 1]))
        size += 1 + strspn(text + size + 1, DIGITS);
    if (size && tolower((unsigned char)text[size]) == 'e' && text[size + 1] &&
        strchr("+-", text[size + 1]))
        size += 2 + strspn(text + size + 2, DIGITS);
    return size;
}

/* Matches the rest of the pattern, with `capture` kept if it has a name. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as a pattern has captures
static bool match_on(struct matcher *matcher, const struct capture *capture, const char *pattern,
                     const char *text)
{
    struct captures *captures = matcher->captures;
    const size_t count = captures->count;

    if (capture->name[0] && count < MOST_CAPTURES)
        captures->items[captures->count++] = *capture;
    if (match(matcher, pattern, text))
        return true;
    captures->count = count;
    return false;
}

static void copy_name(char out[static CAPTURE_NAME_BYTES], const char *text, size_t size)
{
    size = size < CAPTURE_NAME_BYTES ? size : CAPTURE_NAME_BYTES - 1;
    memcpy(out, text, size);
    out[size] = '\0';
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool match_number(struct matcher *matcher, const char *pattern, const char *text)
{
    struct capture capture = {.is_number = true, .text = text + strspn(text, BLANKS)};
    const char *unit = pattern + strcspn(pattern, " >"), *end = strchr(pattern, '>');

    const bool is_whole = unit < end && unit[1] == '#';

    capture.size = is_whole ? strspn(capture.text, DIGITS) : number_size(capture.text);
    if (capture.size == 0)
        return false;
    copy_name(capture.name, pattern, (size_t)(unit - pattern));
    text = capture.text + capture.size;
    if (unit < end && unit[1] == '?') {
        size_t size = 0;

        text += strspn(text, BLANKS);
        while (isalpha((unsigned char)text[size]) || text[size] == '/')
            size++;
        copy_name(capture.unit, text, size);
        return size > 0 && match_on(matcher, &capture, end + 1, text + size);
    }
    if (unit < end && !is_whole)
        copy_name(capture.unit, unit + 1, (size_t)(end - unit - 1));
    return match_on(matcher, &capture, end + 1, text);
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool match_text(struct matcher *matcher, const char *pattern, const char *text)
{
    const char *kind = pattern + strcspn(pattern, "*#=}"), *end = strchr(pattern, '}');
    struct capture capture = {.text = text};

    copy_name(capture.name, pattern, (size_t)(kind - pattern));
    if (*kind == '=') {
        capture.text = kind + 1;
        capture.size = (size_t)(end - capture.text);
        return match_on(matcher, &capture, end + 1, text);
    }
    if (*kind == '#') {
        capture.size = strspn(text, DIGITS);
        return capture.size > 0 && match_on(matcher, &capture, end + 1, text + capture.size);
    }
    for (; matcher->tries_left-- > 0; capture.size++) {
        const char next = text[capture.size];
        const bool is_all = !next || (*kind != '*' && isblank((unsigned char)next));

        if ((is_all || end[1]) && match_on(matcher, &capture, end + 1, text + capture.size))
            return true;
        if (is_all)
            break;
    }
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool match(struct matcher *matcher, const char *pattern, const char *text)
{
    for (; *pattern; pattern++) {
        switch (*pattern) {
        case '<':
            return match_number(matcher, pattern + 1, text);
        case '{':
            return match_text(matcher, pattern + 1, text);
        case '$':
            return !text[strspn(text, BLANKS "\",;")];
        case ' ':
        case '~':
            if (*pattern == ' ' && !isblank((unsigned char)*text))
                return false;
            text += strspn(text, BLANKS);
            break;
        case ',':
            text += strspn(text, " \"");
            if (!*text || !strchr(",;\t", *text++))
                return false;
            text += strspn(text, " \"");
            break;
        default:
            if (tolower((unsigned char)*text++) != *pattern)
                return false;
        }
    }
    return true;
}

bool pattern_match(const char *pattern, const char *line, struct captures *out)
{
    struct captures unwanted;
    struct matcher matcher = {out ? out : &unwanted, MOST_TRIES};

    matcher.captures->count = 0;
    return match(&matcher, pattern, line + (*line == '"' && *pattern != '"'));
}

char *capture_text(const struct capture *capture)
{
    char *text = text_copy_n(capture->text, capture->size);

    text_trim(text); /* in place, which cuts only its end */
    return text;
}
