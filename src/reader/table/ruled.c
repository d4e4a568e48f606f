/* Tables with pipes and a rule under the header: Markdown, and what psql, mysql and mails draw. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "reader/bounds.h"
#include "reader/table/grids.h"

enum { CAPTION_LEVEL = 7, MOST_HEADING_BYTES = 1000 };

struct prose {
    char headings[CAPTION_LEVEL][MOST_HEADING_BYTES];
    bool in_code;
};

bool ruled_is_rule(const char *line)
{
    return !line[strspn(line, "-=|+: \t")] && strpbrk(line, "|+") &&
           (strstr(line, "--") || strstr(line, "==") || strstr(line, "-|") || strstr(line, "-:") ||
            strstr(line, ":-"));
}

static void read_prose(struct prose *prose, const char *line)
{
    const bool is_caption =
        text_ends(line, ":") || (text_starts(line, "**") && text_ends(line, "**"));
    size_t level = prose->in_code ? 0 : strspn(line, "#"), size;

    prose->in_code ^= text_starts(line, "```") || text_starts(line, "~~~");
    if (level == 0 || level >= CAPTION_LEVEL)
        level = is_caption ? CAPTION_LEVEL : 0;
    line += strspn(line, "#* \t");
    for (size = strlen(line); size > 0 && strchr("#*: \t", line[size - 1]);)
        size--;
    for (size_t i = level; i > 0 && i <= CAPTION_LEVEL; i++)
        snprintf(prose->headings[i - 1], MOST_HEADING_BYTES, "%.*s", i == level ? (int)size : 0,
                 line);
}

static struct grid *begin_table(const struct prose *prose, struct grids *grids)
{
    struct grid *grid = VEC_ADD(&grids->list);
    struct buf heading = {0};

    for (size_t i = 0; i < CAPTION_LEVEL; i++) {
        if (*prose->headings[i])
            buf_printf(&heading, "%s%s", heading.size ? " / " : "", prose->headings[i]);
    }
    *grid = (struct grid){SEPARATOR_PIPE, .starts_with_header = true, .heading = heading.data};
    return grid;
}

bool ruled_read(struct lines *lines, struct grids *out, struct error *err)
{
    /* A line with pipes after a break is a header if a rule follows, and else a row. */
    SCOPED(mem_free) char *held = NULL;
    size_t held_line = 0;
    struct prose prose = {0};
    struct grid *grid = NULL;
    bool after_break = false;

    for (char *line; (line = lines_next(lines)); after_break = !*line) {
        line = text_trim(line + strspn(line, "> "));
        if (!*line)
            continue;

        const bool is_rule = ruled_is_rule(line);
        /* The top of a box comes before its header. */
        if (is_rule && (held || (after_break && *line == '+')))
            grid = held ? begin_table(&prose, out) : NULL;
        if (out->list.count > MOST_SERIES)
            return error_set(err, ERROR_USAGE, "more tables than the limit of %d", MOST_SERIES);
        if (held && grid && !grid_add_row(grid, held, held_line, NULL, err))
            return false;
        mem_free(&held);
        if (is_rule)
            continue;
        if (!strchr(line, '|') || (*line == '#' && strspn(line, "# ") < strcspn(line, "|"))) {
            read_prose(&prose, line);
            grid = NULL;
        } else if (!grid || after_break) {
            held = text_copy(line);
            held_line = lines->number;
        } else if (!grid_add_row(grid, line, lines->number, NULL, err)) {
            return false;
        }
    }
    return !held || !grid || grid_add_row(grid, held, held_line, NULL, err);
}
