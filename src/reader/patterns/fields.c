#include "reader/patterns/fields.h"

#include <string.h>

#include "base/text.h"
#include "reader/bounds.h"

char fields_separator(const char *line)
{
    for (bool quoted = false; *line; line++) {
        quoted ^= *line == '"';
        if (!quoted && (*line == ';' || *line == '\t'))
            return *line;
    }
    return ',';
}

static bool ends_cell(const char *text, char separator)
{
    return separator == ' ' ? *text == '\t' || text_starts(text, "  ") : *text == separator;
}

void fields_split(struct strlist *out, const char *line, char separator)
{
    SCOPED(buf_release) struct buf cell = {0};
    size_t empties = 0;

    while (*line && out->count + empties < MOST_COLUMNS) {
        line += strspn(line, separator == '\t' ? " " : " \t");
        buf_truncate(&cell, 0);
        for (bool quoted = false; *line && (quoted || !ends_cell(line, separator)); line++) {
            if (*line != '"' || (quoted && line[1] == '"' && line++))
                buf_putc(&cell, *line);
            else
                quoted = !quoted;
        }
        line += *line != '\0';

        const char *text = cell.size ? text_trim(cell.data) : "";
        for (; *text && empties > 0; empties--)
            strlist_add(out, "");
        if (*text)
            strlist_add(out, text);
        else
            empties++;
    }
}

const char *fields_at(const struct strlist *fields, size_t index)
{
    return index < fields->count ? fields->items[index] : "";
}
