/* Tables with pipes and a rule under the header: Markdown, and what psql, mysql and mails draw. */
#include <string.h>

#include "base/text.h"
#include "reader/bounds.h"
#include "reader/table/grids.h"

enum { CAPTION_LEVEL = 6, LEVEL_COUNT, MOST_HEADING_BYTES = 1000 };

struct prose {
    struct grids *grids;
    struct buf headings[LEVEL_COUNT];
    struct buf held; /* a line with pipes after a break: a header if a rule follows, else a row */
    size_t held_line;
    bool in_table, after_break, in_code;
};

static void prose_release(struct prose *prose)
{
    for (size_t i = 0; i < LEVEL_COUNT; i++)
        buf_release(&prose->headings[i]);
    buf_release(&prose->held);
}

bool ruled_is_rule(const char *line)
{
    return !line[strspn(line, "-=|+: \t")] && strpbrk(line, "|+") &&
           (strstr(line, "--") || strstr(line, "==") || strstr(line, "-|") || strstr(line, "-:") ||
            strstr(line, ":-"));
}

static void set_heading(struct prose *prose, size_t level, const char *text)
{
    size_t size;

    text += strspn(text, "#* \t");
    for (size = strlen(text); size > 0 && strchr("#*: \t", text[size - 1]);)
        size--;
    for (size_t i = level; i < LEVEL_COUNT; i++)
        buf_truncate(&prose->headings[i], 0);
    buf_add(&prose->headings[level], text, size < MOST_HEADING_BYTES ? size : MOST_HEADING_BYTES);
}

static void read_prose(struct prose *prose, const char *line)
{
    const size_t level = strspn(line, "#");

    prose->in_table = false;
    if (text_starts(line, "```") || text_starts(line, "~~~"))
        prose->in_code = !prose->in_code;
    else if (!prose->in_code && level > 0 && level <= CAPTION_LEVEL)
        set_heading(prose, level - 1, line);
    else if (text_ends(line, ":") || (text_starts(line, "**") && text_ends(line, "**")))
        set_heading(prose, CAPTION_LEVEL, line);
}

static bool add_row(struct prose *prose, const char *line, size_t number, struct error *err)
{
    struct grids *grids = prose->grids;

    return !prose->in_table ||
           grid_add_row(&grids->list.items[grids->list.count - 1], line, number, NULL, err);
}

static bool begin_table(struct prose *prose, struct error *err)
{
    struct buf heading = {0};

    if (prose->grids->list.count >= MOST_SERIES)
        return error_set(err, ERROR_USAGE, "more tables than the limit of %d", MOST_SERIES);
    for (size_t i = 0; i < LEVEL_COUNT; i++) {
        if (prose->headings[i].size > 0)
            buf_printf(&heading, "%s%s", heading.size ? " / " : "", prose->headings[i].data);
    }
    *VEC_ADD(&prose->grids->list) = (struct grid){
        .separator = SEPARATOR_PIPE,
        .starts_with_header = true,
        .heading = heading.size ? buf_take(&heading) : NULL,
    };
    prose->in_table = true;
    return true;
}

static bool let_go(struct prose *prose, struct error *err)
{
    const size_t number = prose->held_line;

    prose->held_line = 0;
    return !number || add_row(prose, buf_str(&prose->held), number, err);
}

static bool read_line(struct prose *prose, const char *line, size_t number, struct error *err)
{
    if (!*line) {
        prose->after_break = true;
        return true;
    }
    if (ruled_is_rule(line)) {
        /* The top of a box comes before its header. */
        if (!prose->held_line && prose->after_break && *line == '+')
            prose->in_table = false;
        prose->after_break = false;
        return !prose->held_line || (begin_table(prose, err) && let_go(prose, err));
    }
    if (!let_go(prose, err))
        return false;
    if (!strchr(line, '|') || (*line == '#' && strspn(line, "# ") < strcspn(line, "|"))) {
        read_prose(prose, line);
    } else if (prose->in_table && !prose->after_break) {
        return add_row(prose, line, number, err);
    } else {
        buf_truncate(&prose->held, 0);
        buf_puts(&prose->held, line);
        prose->held_line = number;
    }
    prose->after_break = false;
    return true;
}

bool ruled_read(struct lines *lines, struct grids *out, struct error *err)
{
    SCOPED(prose_release) struct prose prose = {.grids = out};

    for (char *line; (line = lines_next(lines));) {
        if (!read_line(&prose, text_trim(line + strspn(line, "> ")), lines->number, err))
            return false;
    }
    return let_go(&prose, err);
}
