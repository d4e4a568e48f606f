#include "reader/table/grids.h"

#include <stdlib.h>
#include <string.h>

#include "reader/bounds.h"
#include "reader/table/naming.h"
#include "reader/text/scan.h"

void table_warn(struct sink *sink, const char *code, const char *fmt, ...)
{
    SCOPED(buf_release) struct buf message = {0};
    va_list args;

    va_start(args, fmt);
    buf_vprintf(&message, fmt, args);
    va_end(args);
    sink->warn(sink, code, buf_str(&message));
}

bool grids_is_export(const char *line)
{
    return scan_after(line, "variant,host,workload,") != NULL;
}

/* Whether it has a table with a rule under its header. */
static bool survey(struct lines *lines, struct grids *grids, enum separator *separator)
{
    bool has_rule = false, follows_pipe = false;

    for (const char *line; (line = lines_next(lines));) {
        if (lines->number == 1 && *separator == SEPARATOR_AUTO && grids_is_export(line))
            *separator = SEPARATOR_COMMA;
        grids->says_higher |= name_says_better(line, BETTER_HIGHER);
        grids->says_lower |= name_says_better(line, BETTER_LOWER);
        has_rule |= follows_pipe && ruled_is_rule(line);
        if (line[strspn(line, " \t")])
            follows_pipe = strchr(line, '|');
    }
    lines_rewind(lines);
    return has_rule;
}

/* Excel's "sep=;", or a line of dashes under a header. */
static bool is_decoration(const char *line)
{
    return (scan_after(line, "sep=") && strlen(line) <= 5) ||
           (strlen(line) > 2 && !line[strspn(line, "-=~ \t")]);
}

bool grids_read(struct lines *lines, struct sink *sink, struct grids *out, struct error *err)
{
    enum separator separator = sink->table->separator;

    if (lines->size > MOST_HELD_BYTES)
        return error_set(err, ERROR_USAGE, "it is no tool's log, and a table's limit is %d MiB",
                         MOST_HELD_BYTES >> 20);
    if (survey(lines, out, &separator) &&
        (separator == SEPARATOR_AUTO || separator == SEPARATOR_PIPE))
        return ruled_read(lines, out, err);
    if (separator == SEPARATOR_AUTO && !separator_choose(lines, sink, &separator, err))
        return false;
    if (separator == SEPARATOR_AUTO)
        return true;

    struct grid *grid = VEC_ADD(&out->list);
    grid->separator = separator;
    for (const char *line; (line = lines_next(lines));) {
        if (!is_decoration(line) && !grid_add_row(grid, line, lines->number, lines, err))
            return false;
        if (grid->cells.count > 4 * (size_t)MOST_SAMPLES)
            return error_set(err, ERROR_USAGE, "line %zu: more cells than the limit of %d million",
                             lines->number, 4 * (MOST_SAMPLES / 1000000));
    }
    return true;
}

void grids_release(struct grids *grids)
{
    for (size_t i = 0; i < grids->list.count; i++)
        grid_release(&grids->list.items[i]);
    free(grids->list.items);
    *grids = (struct grids){0};
}
