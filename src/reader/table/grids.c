#include "reader/table/grids.h"

#include <stdlib.h>
#include <string.h>

#include "reader/bounds.h"
#include "reader/text/scan.h"

static void note_direction(struct grids *grids, const char *line)
{
    static const char *const higher[] = {"higher is better", "more is better", "bigger is better",
                                         "larger is better"};
    static const char *const lower[] = {"lower is better", "less is better", "smaller is better",
                                        "fewer is better"};

    if (!scan_find(line, "is better"))
        return;
    for (size_t i = 0; i < COUNT_OF(higher); i++) {
        grids->says_higher |= scan_find(line, higher[i]) != NULL;
        grids->says_lower |= scan_find(line, lower[i]) != NULL;
    }
}

bool grids_is_export(const char *line)
{
    return scan_after(line, "variant,host,workload,") != NULL;
}

static bool starts_as_export(struct lines *lines)
{
    const char *line = lines_next(lines);
    const bool is_export = line && grids_is_export(line);

    lines_rewind(lines);
    return is_export;
}

/* Whether it has a table with a rule under its header. */
static bool survey(struct lines *lines, struct grids *grids)
{
    bool has_rule = false, follows_pipe = false;

    for (const char *line; (line = lines_next(lines));) {
        note_direction(grids, line);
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
    if (separator == SEPARATOR_AUTO && starts_as_export(lines))
        separator = SEPARATOR_COMMA;
    if (survey(lines, out) && (separator == SEPARATOR_AUTO || separator == SEPARATOR_PIPE))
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
