#include "kernel/dotconfig.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

#define PREFIX "CONFIG_"
#define SYMBOL_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

bool dotconfig_next(const char **text, struct dotconfig_entry *out)
{
    while (**text) {
        const char *line = *text + strspn(*text, " \t\r\n");
        const char *end = line + strcspn(line, "\r\n");
        const char *symbol = text_starts(line, "# ") ? line + strlen("# ") : line;
        const size_t size = strspn(symbol, SYMBOL_LETTERS);

        *text = end;
        if (!text_starts(symbol, PREFIX) || size == strlen(PREFIX) ||
            !text_starts(symbol + size, symbol == line ? "=" : " is not set"))
            continue;
        while (end[-1] == ' ' || end[-1] == '\t')
            end--;
        *out = (struct dotconfig_entry){symbol, "n", size, 1};
        if (symbol == line) {
            out->value = symbol + size + 1;
            out->value_size = (size_t)(end - out->value);
        }
        return true;
    }
    return false;
}

char dotconfig_option(const char *text, const char *symbol)
{
    for (struct dotconfig_entry entry; dotconfig_next(&text, &entry);) {
        if (entry.symbol_size == strlen(symbol) && text_starts(entry.symbol, symbol))
            return *entry.value;
    }
    return 'n';
}

void dotconfig_parse(const char *text, struct strmap *out)
{
    for (struct dotconfig_entry entry; dotconfig_next(&text, &entry);) {
        if (entry.value_size != 1 || *entry.value != 'n')
            *VEC_ADD(out) = (struct strpair){text_copy_n(entry.symbol, entry.symbol_size),
                                             text_copy_n(entry.value, entry.value_size)};
    }
}

bool dotconfig_read(const char *path, struct strmap *out, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};

    if (!file_read(path, 8 << 20, &text, err))
        return false;
    dotconfig_parse(buf_str(&text), out);
    return true;
}

const char *dotconfig_value(const struct strmap *config, const char *symbol)
{
    const char *value = strmap_get(config, symbol);

    return value ? value : "n";
}

bool dotconfig_normalise(const char *symbol, const char *typed, char **out, struct error *err)
{
    char *end;

    if (!text_starts(symbol, PREFIX) || !symbol[strlen(PREFIX)] ||
        symbol[strspn(symbol, SYMBOL_LETTERS)])
        return error_set(err, ERROR_USAGE, "'%s' is no symbol such as CONFIG_SLUB", symbol);
    if (strpbrk(typed, "\r\n") || strcasecmp(typed, "on") == 0 || strcasecmp(typed, "off") == 0)
        return error_set(err, ERROR_USAGE, "%s can be y, m, n, a number or one line of text",
                         symbol);
    (void)strtoll(typed, &end, 0);
    if (strlen(typed) == 1 && strchr("yYmMnN", *typed))
        *out = text_format("%c", *typed | ('a' - 'A'));
    else
        *out = text_format((*typed && !*end) || *typed == '"' ? "%s" : "\"%s\"", typed);
    return true;
}

static bool tidy_line(char *line, struct buf *out, struct error *err)
{
    SCOPED(mem_free) char *value = NULL;

    if (*line == '#') {
        if (text_ends(line, " is not set"))
            buf_printf(out, "# %s\n", text_trim(line + 1));
        return true;
    }
    if (!strcasestr(line, PREFIX))
        return true;
    const char *symbol = text_trim(strsep(&line, "="));
    const char *typed = line ? text_trim(line) : "";
    if (!line)
        return error_set(err, ERROR_USAGE, "'%s' has no value", symbol);
    if (!dotconfig_normalise(symbol, typed, &value, err))
        return false;
    if (*typed)
        buf_printf(out, text_equal(value, "n") ? "# %s is not set\n" : "%s=%s\n", symbol, value);
    return true;
}

bool dotconfig_tidy(char *typed, struct buf *out, struct error *err)
{
    typed = text_past_mark(typed);
    for (size_t number = 1; typed; number++) {
        const size_t size = strcspn(typed, "\r\n");
        char *line = typed;

        typed = line[size] ? line + size + 1 + text_starts(line + size, "\r\n") : NULL;
        line[size] = '\0';
        if (!tidy_line(text_trim(line), out, err))
            return error_wrap(err, "line %zu", number);
    }
    return true;
}
