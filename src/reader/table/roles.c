/* Which columns are parameters, which hold values, and whose values those are. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "reader/table/layout.h"
#include "reader/table/naming.h"

#define SETTINGS                                                                                  \
    "threads thread thr thds sessions clients connections conns jobs numjobs workers users vus "  \
    "concurrency procs processes cpus cores size bs blocksize block-size iodepth qd depth scale " \
    "warehouses tables rows buffer-pool kernel version"
#define COUNTERS                                                                                 \
    "# run rep repeat repetition replicate iteration iter sample index id nr seq seed pid date " \
    "timestamp"
#define CLOCKS "t time sec secs second seconds elapsed"
#define RATIOS "ratio speedup slowdown relative change diff difference delta overhead vs pct"
#define SPREADS "stddev stdev sd stderr variance ci"
#define STATISTICS "min max median count n runs " SPREADS
#define MEANS "mean avg average"

enum { MOST_RATIO_SEARCH = 12 };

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
    static const char *const leads[] = {"num_", "num-", "num ", "number of ", "n_", "# of ", "#"};

    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        if (strncasecmp(name, leads[i], strlen(leads[i])) == 0)
            return name_is_among(name + strlen(leads[i]), SETTINGS);
    }
    return name_is_among(name, SETTINGS) || text_starts(name, "parameter_");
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

static bool is_listed(const struct column *column, const struct strlist *names, struct sink *sink)
{
    for (size_t i = 0; names && i < names->count; i++) {
        if (is_called(column, names->items[i])) {
            strlist_intern(sink->table->named, names->items[i]);
            return true;
        }
    }
    return false;
}

static bool has_column(const struct layout *layout, const char *names)
{
    for (size_t i = 0; i < layout->columns.count; i++) {
        if (name_is_among(layout->columns.items[i].name, names))
            return true;
    }
    return false;
}

static void skip(struct column *column, const char *why, struct sink *sink)
{
    SCOPED(mem_free) char *message = text_format("the column '%s' %s", column->heading, why);

    column->role = ROLE_IGNORED;
    sink->warn(sink, "skipped-column", message);
}

/* Under "id" or "run" may as well stand the names of tests, which must not be pooled. */
static bool counts_runs(const struct layout *layout, const struct column *column)
{
    const size_t index = (size_t)(column - layout->columns.items);

    if (!column_is_counter(column->name))
        return false;
    for (size_t i = 0; column->texts > 0 && i < layout->rows.count; i++) {
        const char *cell = grid_cell(layout->grid, layout->rows.items[i], index);

        if (*cell && !strpbrk(cell, "0123456789"))
            return false;
    }
    return true;
}

static bool has_plain_numbers(const struct layout *layout)
{
    for (size_t i = 0; i < layout->columns.count; i++) {
        const struct column *column = &layout->columns.items[i];

        if (column->numbers > column->multiples && !column_is_setting(column->name) &&
            !column_is_counter(column->name))
            return true;
    }
    return false;
}

static enum role first_role(const struct layout *layout, const struct column *column,
                            bool has_value, struct sink *sink)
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
    if (layout->has_header && (counts_runs(layout, column) || (!*column->name && is_numeric)))
        return ROLE_IGNORED;
    if (has_value || (column->texts > 0 && !is_numeric))
        return ROLE_PARAM;
    if (!is_numeric)
        return ROLE_IGNORED;
    /* A "threads" that --by leaves out is still no variant. */
    if (options->by)
        return options->by->count > 0 && column_is_setting(column->name) ? ROLE_PARAM : ROLE_VALUE;

    enum better better;
    const bool is_size = column->multiples == column->numbers && has_plain_numbers(layout) &&
                         !name_tells_direction(column->name, column->unit, &better);
    return column_is_setting(column->name) || is_size ? ROLE_PARAM : ROLE_VALUE;
}

static double value_at(const struct layout *layout, size_t row, size_t column)
{
    const struct cell cell = cell_parse(grid_cell(layout->grid, layout->rows.items[row], column));

    if (cell.kind != CELL_NUMBER)
        return NAN;
    return cell.number.fits_point ? cell.number.with_point : cell.number.with_comma;
}

/* Whether, in every row, it is a/b to two decimals. */
static bool is_quotient(const struct layout *layout, size_t column, size_t a, size_t b)
{
    const struct column *columns = layout->columns.items;

    if (a == b || columns[a].role != ROLE_VALUE || columns[b].role != ROLE_VALUE)
        return false;
    for (size_t row = 0; row < layout->rows.count; row++) {
        const double quotient = value_at(layout, row, a) / value_at(layout, row, b);

        /* Near 1, a third variant would pass for the ratio of the other two. */
        if (!(fabs(value_at(layout, row, column) - quotient) < 0.006) ||
            fabs(value_at(layout, row, b) - 1) < 0.5)
            return false;
    }
    return true;
}

static bool names_ratio(const struct column *column)
{
    return name_has_word(column->name, RATIOS) && !name_has_word(column->name, "hit miss");
}

static bool holds_ratios(const struct layout *layout, size_t index, size_t value_columns)
{
    const struct column *column = &layout->columns.items[index];

    if (value_columns < 2)
        return false;
    if (name_has_only(column->name, RATIOS) || (names_ratio(column) && column->relatives > 0))
        return true;
    if (value_columns > 2 && index + 1 == layout->columns.count && column->relatives > 0 &&
        column[-1].relatives == 0)
        return true;
    for (size_t a = 0; a < index && index < MOST_RATIO_SEARCH; a++) {
        for (size_t b = 0; b < index; b++) {
            if (is_quotient(layout, index, a, b))
                return true;
        }
    }
    return value_columns > 2 && (text_equal(column->name, "%") || text_equal(column->unit, "%")) &&
           !text_equal(layout->columns.items[index ? index - 1 : 0].unit, "%");
}

static size_t count_role(const struct layout *layout, enum role role)
{
    size_t count = 0;

    for (size_t i = 0; i < layout->columns.count; i++)
        count += layout->columns.items[i].role == role;
    return count;
}

static void drop_derived(struct layout *layout, struct sink *sink)
{
    const size_t value_columns = count_role(layout, ROLE_VALUE);

    for (size_t i = 0; i < layout->columns.count; i++) {
        struct column *column = &layout->columns.items[i];

        if (column->role != ROLE_VALUE)
            continue;
        if (holds_ratios(layout, i, value_columns) ||
            (layout->is_summary && name_is_among(column->name, STATISTICS)))
            column->role = ROLE_IGNORED;
        else if (value_columns > 1 && names_ratio(column))
            skip(column, "is taken for ratios, and left out; rename it if it holds results", sink);
        else if (name_has_word(column->name, SPREADS))
            skip(column, "holds no runs, and is left out", sink);
    }
}

/* Whole numbers that rise on another scale than their neighbours' are more likely a sweep than a
 * variant, and a wrong guess would give a wild cost. */
static bool check_first_column(const struct layout *layout, struct error *err)
{
    const struct column *columns = layout->columns.items;

    if (layout->columns.count < 2 || layout->rows.count < 2 || columns[0].role != ROLE_VALUE ||
        columns[1].role != ROLE_VALUE || columns[0].metric)
        return true;
    for (size_t row = 0; row < layout->rows.count; row++) {
        const double value = value_at(layout, row, 0);

        if (value != floor(value) || (row > 0 && !(value > value_at(layout, row - 1, 0))))
            return true;
    }
    const double first = value_at(layout, 0, 0), last = value_at(layout, layout->rows.count - 1, 0);
    if (last < 2 * first)
        return true;
    return error_set(err, ERROR_USAGE,
                     "line %u: the column '%s' may hold a parameter or a variant's results; settle "
                     "it with --by '%s', --ignore '%s' if it numbers the runs, or --by none",
                     layout->grid->rows.items[layout->rows.items[0]].line, columns[0].heading,
                     columns[0].heading, columns[0].heading);
}

/* Whether it starts near zero and rises in even steps, perhaps once for each variant. */
static bool is_clock(const struct layout *layout, size_t column)
{
    const double first = value_at(layout, 0, column), step = value_at(layout, 1, column) - first;

    for (size_t row = 2; row < layout->rows.count; row++) {
        const double rise = value_at(layout, row, column) - value_at(layout, row - 1, column);

        if (!(fabs(rise - step) < step / 10) &&
            !(row > 2 && value_at(layout, row, column) == first))
            return false;
    }
    return first <= 2 * step;
}

/* The seconds of one run share its boot and its luck: as repeats they give too narrow an interval.
 */
static bool check_clocks(const struct layout *layout, struct error *err)
{
    if (layout->rows.count < 3 || count_role(layout, ROLE_VALUE) < 2)
        return true;
    for (size_t i = 0; i < layout->columns.count; i++) {
        const struct column *column = &layout->columns.items[i];

        if (column->role == ROLE_VALUE && name_is_among(column->name, CLOCKS) &&
            is_clock(layout, i))
            return error_set(err, ERROR_USAGE,
                             "line %u: the column '%s' ticks like a clock, and the moments of one "
                             "run are not repeats; give a row for each run, or if these are runs, "
                             "add --ignore '%s' or --by none",
                             layout->grid->rows.items[layout->rows.items[0]].line, column->heading,
                             column->heading);
    }
    return true;
}

/* "run1, run2" and "old run 1, old run 2" are repeats. It follows the check for equal headings. */
static void join_repeats(struct layout *layout, struct sink *sink)
{
    for (size_t i = 0; i < layout->columns.count; i++) {
        struct column *column = &layout->columns.items[i];

        if (column->role != ROLE_VALUE || !name_cut_repeat(column->name))
            continue;
        name_cut_repeat(column->heading);
        if (!*column->name) {
            text_assign(&column->name, "value");
            text_assign(&column->heading, "value");
        }
        sink->warn(sink, "repeat-columns",
                   "columns that differ only in a run's number are repeats");
    }
}

/* "tps no-fix" and "tps fix" are one metric of two variants; "tps" and "latency" two metrics. */
static void name_values(struct layout *layout, bool rows_name_variants)
{
    const bool rows_name_metrics = layout->with_role[ROLE_METRIC] != NO_COLUMN;
    SCOPED(strlist_release) struct strlist metrics = {0};
    bool all_name_metrics = true, all_have_rest = true, one_repeats = false;

    for (size_t i = 0; i < layout->columns.count; i++) {
        struct column *column = &layout->columns.items[i];
        SCOPED(mem_free) char *heading = text_copy(column->heading);
        SCOPED(buf_release) struct buf metric = {0};
        SCOPED(buf_release) struct buf rest = {0};

        if (column->role != ROLE_VALUE || role_named(column->name) == ROLE_VALUE)
            continue;
        name_cut_unit(heading);
        name_split(heading, &metric, &rest);
        all_name_metrics &= metric.size > 0;
        all_have_rest &= rest.size > 0;
        column->metric = name_folded(buf_str(&metric));
        column->label = buf_take(&rest);
        one_repeats |= strlist_find(&metrics, column->metric, NULL);
        strlist_add(&metrics, column->metric);
    }
    if (all_name_metrics && all_have_rest && one_repeats && !rows_name_variants)
        return;
    for (size_t i = 0; i < layout->columns.count; i++) {
        struct column *column = &layout->columns.items[i];
        const bool is_metric = rows_name_variants || (all_name_metrics && !rows_name_metrics);

        if (!column->metric)
            continue;
        text_assign(&column->metric, is_metric ? column->name : NULL);
        text_assign(&column->label, is_metric ? NULL : column->heading);
        if (column->label)
            name_cut_unit(column->label);
    }
}

/* hyperfine's has a column `command`, and its means are times. */
static void name_summary(struct layout *layout)
{
    const bool is_timing = has_column(layout, "command");

    for (size_t i = 0; i < layout->columns.count; i++) {
        struct column *column = &layout->columns.items[i];

        if (column->role == ROLE_VALUE && name_is_among(column->name, MEANS))
            text_assign(&column->metric, is_timing ? "wall" : NULL);
        if (column->role == ROLE_VALUE && text_equal(column->name, "system"))
            text_assign(&column->metric, "sys");
        if (column->role == ROLE_VALUE && is_timing && !*column->unit)
            text_assign(&column->unit, "s");
    }
}

static void name_unheaded(struct layout *layout)
{
    for (size_t i = 0; i < layout->columns.count; i++) {
        struct column *column = &layout->columns.items[i];
        SCOPED(mem_free) char *name = text_format("column%zu", i + 1);

        if (*column->heading || (layout->has_header && column->numbers >= column->texts))
            continue;
        text_assign(&column->heading, layout->columns.count == 1 ? "value" : name);
        text_assign(&column->name, column->heading);
    }
}

static bool index_roles(struct layout *layout, struct error *err)
{
    for (size_t role = 0; role < ROLE_COUNT; role++)
        layout->with_role[role] = NO_COLUMN;
    for (size_t i = 0; i < layout->columns.count; i++) {
        const struct column *column = &layout->columns.items[i];

        for (size_t k = 0; k < i && column->role != ROLE_IGNORED; k++) {
            const struct column *other = &layout->columns.items[k];

            if (other->role == column->role &&
                (layout->is_export ? text_equal(other->heading, column->heading)
                                   : is_called(other, column->heading)))
                return error_set(err, ERROR_USAGE, "two columns are headed '%s'; rename one",
                                 column->heading);
        }
        layout->with_role[column->role] = (int)i;
    }
    return true;
}

bool layout_assign(struct layout *layout, struct sink *sink, struct error *err)
{
    const bool has_value = has_column(layout, "value");
    bool rows_name_variants = false;

    name_unheaded(layout);
    layout->is_summary = !has_value && has_column(layout, MEANS) && has_column(layout, STATISTICS);
    for (size_t i = 0; i < layout->columns.count; i++) {
        struct column *column = &layout->columns.items[i];

        column->role = first_role(layout, column, has_value, sink);
        rows_name_variants |=
            column->role == ROLE_VARIANT || is_called(column, sink->table->variant_column);
    }
    struct column *first = &layout->columns.items[0];
    for (size_t i = 0; layout->is_summary && i < layout->columns.count; i++) {
        if (text_equal(layout->columns.items[i].name, "command"))
            first = &layout->columns.items[i];
    }

    const bool is_name_and_value = !layout->has_header && layout->columns.count == 2;
    if ((layout->is_summary || is_name_and_value) && !rows_name_variants &&
        first->role == ROLE_PARAM && first->texts > 0) {
        first->role = ROLE_VARIANT;
        rows_name_variants = true;
        if (is_name_and_value)
            text_assign(&first[1].name, "value");
    }
    drop_derived(layout, sink);
    if (!index_roles(layout, err))
        return false;
    if (!sink->table->by && !check_clocks(layout, err))
        return false;
    if (!layout->is_export && (!sink->table->by || rows_name_variants))
        join_repeats(layout, sink);
    name_values(layout, rows_name_variants || layout->is_summary);
    if (layout->is_summary)
        name_summary(layout);
    return sink->table->by || rows_name_variants || check_first_column(layout, err);
}
