/* Which columns are parameters, which hold values, and whose values those are. */
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "reader/table/grids.h"
#include "reader/table/layout.h"
#include "reader/table/naming.h"

#define SETTINGS                                                                                  \
    "threads thread thr thds sessions clients connections conns jobs numjobs workers users vus "  \
    "concurrency procs processes cpus cores size bs blocksize block-size iodepth qd depth scale " \
    "warehouses tables rows buffer-pool kernel version"
#define COUNTERS                                                                                 \
    "# run rep repeat repetition replicate iteration iter sample index id nr seq seed pid date " \
    "timestamp"
#define REMARKS "note notes comment comments remark remarks"
#define TALLIES "count n runs"
#define RATIOS                                                                                   \
    "gain factor improvement regression ratio speedup slowdown relative change diff difference " \
    "delta overhead vs pct"

static const char *const role_names[ROLE_COUNT] = {
    [ROLE_VALUE] = "value",
    [ROLE_VARIANT] = "variant",
    [ROLE_METRIC] = "metric",
    [ROLE_UNIT] = "unit",
    [ROLE_BETTER] = "better",
    [ROLE_PRIMARY] = "primary",
    [ROLE_BASIS] = "basis",
    [ROLE_ROUND] = "round",
    [ROLE_TRIAL] = "trial",
    [ROLE_HOST] = "host",
    [ROLE_WORKLOAD] = "workload",
    [ROLE_TITLE] = "title",
    [ROLE_RESOLUTION] = "resolution_pct",
    [ROLE_CAN_BE_ZERO] = "can_be_zero",
    [ROLE_PAIRED] = "paired",
    [ROLE_VERIFICATION] = "verification",
    [ROLE_UNSEEN] = "unseen",
    [ROLE_GATE_DOUBTS] = "gate_doubts",
};

enum role role_named(const char *name)
{
    for (size_t i = ROLE_VALUE; i < ROLE_COUNT; i++) {
        if (strcasecmp(name, role_names[i]) == 0)
            return (enum role)i;
    }
    return ROLE_PARAM;
}

bool column_is_setting(const char *name)
{
    return name_is_among(name, SETTINGS) || text_starts(name, "parameter_") ||
           ((*name == '#' || name_has_word(name, "num number n")) &&
            name_has_word(name, SETTINGS) && name_has_only(name, SETTINGS " num number n of"));
}

bool column_is_counter(const char *name)
{
    return name_is_among(name, COUNTERS) ||
           (name_has_word(name, COUNTERS) && name_has_only(name, COUNTERS " no number"));
}

static bool is_called(const struct column *column, const char *name)
{
    return name && (strcasecmp(name, column->heading) == 0 || strcasecmp(name, column->name) == 0);
}

static bool is_listed(struct column *column, const struct strlist *names, struct sink *sink)
{
    for (size_t i = 0; names && i < names->count; i++) {
        if (is_called(column, names->items[i])) {
            strlist_intern(sink->table->named, names->items[i]);
            return column->is_settled = true;
        }
    }
    return false;
}

static size_t count_named(const struct layout *layout, const char *names)
{
    size_t count = 0;

    EACH_COLUMN (column, layout)
        count += name_is_among(column->name, names);
    return count;
}

static enum role skip(const struct column *column, const char *why, struct sink *sink)
{
    table_warn(sink, "skipped-column", "the column '%s' %s", column->heading, why);
    return ROLE_IGNORED;
}

/* Under "id" or "run" may as well stand the names of tests, which must not be pooled. */
static bool counts_runs(const struct layout *layout, const struct column *column)
{
    const size_t index = (size_t)(column - layout->columns.items);

    if (!column_is_counter(column->name))
        return false;
    for (size_t i = 0; column->texts > 0 && i < layout->rows.count; i++) {
        const char *cell = layout_cell(layout, i, index);

        if (*cell && !strpbrk(cell, "0123456789"))
            return false;
    }
    return true;
}

static bool has_plain_numbers(const struct layout *layout)
{
    EACH_COLUMN (column, layout) {
        if (column->numbers > column->sizes && !column_is_setting(column->name) &&
            !column_is_counter(column->name))
            return true;
    }
    return false;
}

static enum role first_role(const struct layout *layout, struct column *column, bool has_value,
                            struct sink *sink)
{
    const struct table_options *options = sink->table;
    const enum role named = role_named(layout->is_export ? column->heading : column->name);
    const bool is_numeric = column->numbers > 0 && column->numbers >= column->texts;

    if (is_listed(column, options->ignore, sink))
        return ROLE_IGNORED;
    if (named != ROLE_VARIANT && is_called(column, options->variant_column))
        return ROLE_PARAM;
    if (is_listed(column, options->by, sink))
        return named == ROLE_HOST || named == ROLE_WORKLOAD || named == ROLE_METRIC ? named
                                                                                    : ROLE_PARAM;
    if (named != ROLE_PARAM && (named < ROLE_TITLE || layout->is_export))
        return named;
    if (layout->is_export)
        return ROLE_PARAM;
    if (layout->has_header && counts_runs(layout, column))
        return ROLE_IGNORED;
    if (!*column->name && is_numeric)
        return column == layout->columns.items
                   ? ROLE_IGNORED
                   : skip(column, "has no heading, and is left out", sink);
    if (name_is_among(column->name, REMARKS) && column != layout->columns.items)
        return skip(column, "is taken for remarks; if it is a parameter, name it with --by", sink);
    if (has_value || (column->texts > 0 && !is_numeric))
        return ROLE_PARAM;
    if (!is_numeric)
        return ROLE_IGNORED;
    /* A "threads" that --by leaves out is still no variant. */
    if (options->by)
        return options->by->count > 0 && column_is_setting(column->name) ? ROLE_PARAM : ROLE_VALUE;

    enum better better;
    const bool is_size = column->sizes == column->numbers && has_plain_numbers(layout) &&
                         !name_tells_direction(column->name, column->unit, &better);
    return column_is_setting(column->name) || is_size ? ROLE_PARAM : ROLE_VALUE;
}

static bool is_percent(const struct column *column)
{
    return column->relatives > 0 || text_equal(column->name, "%") || text_equal(column->unit, "%");
}

static bool holds_ratios(const struct layout *layout, const struct column *column, size_t values)
{
    const bool is_last = column == &layout->columns.items[layout->columns.count - 1];

    if (name_has_word(column->name, RATIOS) && !name_has_word(column->name, "hit miss"))
        return values > 1;
    if (values < 3 || column == layout->columns.items)
        return false;
    /* As in "old, new, new/old", unless the other headings are of that kind too. */
    if (strchr(column->name, '/') && !name_is_quotient(column->name))
        return !strchr(column[-1].name, '/') && (is_last || is_percent(column + 1));
    return is_percent(column) && !is_percent(column - 1) && (column->relatives == 0 || is_last);
}

static void drop_derived(struct layout *layout, size_t values, struct sink *sink)
{
    const bool has_mean = count_named(layout, MEANS) > 0;

    EACH_COLUMN (column, layout) {
        if (column->role != ROLE_VALUE)
            continue;
        if ((values > 1 && name_has_only(column->name, RATIOS)) ||
            (layout->is_summary && (name_is_among(column->name, EXTREMES " " TALLIES " " SPREADS) ||
                                    (has_mean && text_equal(column->name, "median")))))
            column->role = ROLE_IGNORED;
        else if (holds_ratios(layout, column, values))
            column->role = skip(column, "is taken for ratios, and left out", sink);
        else if (name_has_word(column->name, SPREADS))
            column->role = skip(column, "holds no runs, and is left out", sink);
    }
}

static const char *bare_heading(struct layout *layout, const struct column *column)
{
    char *heading = layout_keep(layout, text_copy(column->heading));

    name_cut_unit(heading);
    return heading;
}

/* "tps no-fix" and "tps fix" are one metric of two variants; "tps" and "latency" two metrics;
 * "run1, run2" and "old run 1, old run 2" are repeats. */
static void name_values(struct layout *layout, struct sink *sink)
{
    const bool are_metrics = layout->rows_name_variants || layout->is_summary;
    SCOPED(strlist_release) struct strlist metrics = {0};
    bool all_name_metrics = true, all_have_rest = true, one_repeats = false;

    EACH_COLUMN (column, layout) {
        SCOPED(buf_release) struct buf metric = {0};
        struct buf rest = {0};

        if (column->role != ROLE_VALUE || layout->is_export)
            continue;
        if ((!sink->table->by || layout->rows_name_variants) && name_cut_repeat(column->name)) {
            name_cut_repeat(column->heading);
            sink->warn(sink, "repeat-columns",
                       "columns that differ only in a run's number are repeats");
        }
        if (!*column->name || role_named(column->name) == ROLE_VALUE)
            continue;
        name_split(bare_heading(layout, column), &metric, &rest);
        all_name_metrics &= metric.size > 0;
        all_have_rest &= rest.size > 0;
        column->metric = layout_keep(layout, name_folded(buf_str(&metric)));
        column->label = layout_keep(layout, buf_take(&rest));
        one_repeats |= strlist_find(&metrics, column->metric, NULL);
        strlist_add(&metrics, column->metric);
    }
    if (all_name_metrics && all_have_rest && one_repeats && !are_metrics)
        return;

    const bool is_metric =
        are_metrics || (all_name_metrics && layout->with_role[ROLE_METRIC] == NO_COLUMN);
    EACH_COLUMN (column, layout) {
        column->label = column->metric && !is_metric ? bare_heading(layout, column) : NULL;
        column->metric = column->metric && is_metric ? column->name : NULL;
    }
}

/* hyperfine's has a column `command`, and its means are times. */
static void name_summary(struct layout *layout)
{
    const bool is_timing = count_named(layout, "command") > 0;

    EACH_COLUMN (column, layout) {
        if (name_is_among(column->name, MEANS " median"))
            column->metric = is_timing ? "wall" : NULL;
        if (text_equal(column->name, "system"))
            column->metric = "sys";
        if (is_timing && !*column->unit)
            column->unit = "s";
    }
}

static bool index_roles(struct layout *layout, struct error *err)
{
    for (size_t role = 0; role < ROLE_COUNT; role++)
        layout->with_role[role] = NO_COLUMN;
    EACH_COLUMN (column, layout) {
        for (const struct column *other = layout->columns.items; other < column; other++) {
            if (column->role != ROLE_IGNORED && other->role == column->role &&
                (layout->is_export ? text_equal(other->heading, column->heading)
                                   : is_called(other, column->heading)))
                return error_set(err, ERROR_USAGE, "two columns are headed '%s'; rename one",
                                 column->heading);
        }
        layout->with_role[column->role] = (int)(column - layout->columns.items);
    }
    return true;
}

bool layout_assign(struct layout *layout, struct sink *sink, struct error *err)
{
    const bool has_value = count_named(layout, "value") > 0;
    const bool is_name_and_value = !layout->has_header && layout->columns.count == 2;
    struct column *names = layout->columns.items;
    size_t values = 0;

    layout->is_summary = !has_value && count_named(layout, MEANS " median") > 0 &&
                         count_named(layout, STATISTICS " " TALLIES " " SPREADS) > 1;
    EACH_COLUMN (column, layout) {
        if (!*column->heading && (!layout->has_header || column->numbers < column->texts))
            column->heading = column->name = layout_keep(
                layout, layout->columns.count == 1
                            ? text_copy("value")
                            : text_format("column%td", column - layout->columns.items + 1));
        column->role = first_role(layout, column, has_value, sink);
        values += column->role == ROLE_VALUE;
        layout->rows_name_variants |=
            column->role == ROLE_VARIANT || is_called(column, sink->table->variant_column);
        if (text_equal(column->name, "command"))
            names = column;
    }
    if ((layout->is_summary || is_name_and_value) && !layout->rows_name_variants &&
        names->role == ROLE_PARAM && names->texts > 0) {
        names->role = ROLE_VARIANT;
        layout->rows_name_variants = true;
        if (is_name_and_value)
            names[1].name = layout_keep(layout, text_copy("value"));
    }
    drop_derived(layout, values, sink);
    if (!index_roles(layout, err))
        return false;
    name_values(layout, sink);
    if (layout->is_summary)
        name_summary(layout);
    return true;
}
