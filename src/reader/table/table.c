/* Tables: each cell of a column of values is one run. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "reader/index.h"
#include "reader/table/grids.h"
#include "reader/table/naming.h"
#include "reader/table/values.h"
#include "reader/text/scan.h"
#include "reader/text/unit.h"

struct table {
    const struct grids *grids;
    struct layout *layout;
    const char *name; /* the parameter that tells it from the file's other tables; or NULL */
    struct sink *sink;
    struct index *folded; /* names in any letter case, and how each was first spelt */
    struct strlist *spellings;
    const char *section;  /* in a summary, the metric that a row of its own named */
    uint32_t round_shift; /* 1 where rounds count from 0 */
    size_t row;
};

static const char *text_of(const struct table *table, enum role role)
{
    const int column = table->layout->with_role[role];

    return column == NO_COLUMN
               ? ""
               : cell_unguarded(layout_cell(table->layout, table->row, (size_t)column));
}

/* "Fix" and "fix" are one variant, unless ktoll wrote them; "ls -r" and "ls -R" are two. */
static const char *spelling_of(struct table *table, size_t column, const char *text)
{
    if (table->layout->is_export || !*text || *text == '-' || strstr(text, " -"))
        return text;

    SCOPED(mem_free) char *folded = name_folded(text);
    SCOPED(buf_release) struct buf key = {0};
    key_add_number(&key, (uint32_t)column);
    key_add(&key, folded);

    const uint32_t number = index_intern(table->folded, &key);
    if (number == table->spellings->count)
        strlist_addf(table->spellings, "%.*s", (int)strlen(folded), text + strspn(text, " \t\n"));
    return table->spellings->items[number];
}

static const char *name_of(struct table *table, enum role role)
{
    const char *text = text_of(table, role);

    return *text ? spelling_of(table, (size_t)table->layout->with_role[role], text) : NULL;
}

static bool refuse(const struct table *table, enum role role, const char *wanted, struct error *err)
{
    return error_set(err, ERROR_USAGE, "line %u: the column '%s' holds '%.100s', and not %s",
                     layout_line(table->layout, table->row),
                     table->layout->columns.items[table->layout->with_role[role]].heading,
                     text_of(table, role), wanted);
}

static bool read_flag(const struct table *table, enum role role, bool *out, struct error *err)
{
    const char *text = text_of(table, role);

    *out = name_is_among(text, "true yes y 1 x");
    return *out || !*text || name_is_among(text, "false no n 0") ||
           refuse(table, role, "true or false", err);
}

/* Leaves *out alone for an empty cell. */
static bool read_number(const struct table *table, enum role role, bool whole, double *out,
                        struct error *err)
{
    const char *text = text_of(table, role);

    if (*text && (!number_scan(&text, whole ? LONE_GROUPS : LONE_IS_DECIMAL, out) || *text ||
                  *out < 0 || *out > 1e9 || (whole && *out != floor(*out))))
        return refuse(table, role, whole ? "a whole number" : "a number", err);
    return true;
}

static void read_params(struct table *table, struct strmap *params)
{
    const struct layout *layout = table->layout;

    if (table->name)
        strmap_set(params, "table", table->name);
    EACH_COLUMN (column, layout) {
        const size_t i = (size_t)(column - layout->columns.items);
        const char *text = cell_unguarded(layout_cell(layout, table->row, i)), *rest = text;
        const char *bare = scan_after(column->heading, layout->is_export ? "param:" : "parameter_");
        const char *name = bare                ? bare
                           : layout->is_export ? cell_unguarded(column->heading)
                                               : column->name;
        double number;

        if (column->role != ROLE_PARAM || !*text)
            continue;
        /* A spreadsheet may have turned 1024 threads into "1,024" or 8 into "8.0". */
        if (!layout->is_export && column_is_setting(column->name) &&
            !name_is_among(name, "kernel version") &&
            number_scan(&rest, LONE_AS_IN_ENGLISH, &number) && !*rest && number == floor(number))
            strmap_setf(params, name, "%.15g", number);
        else
            strmap_set(params, name, spelling_of(table, i, text));
    }
}

/* All of a row's run that its value columns share. */
static bool read_context(struct table *table, struct run *run, struct error *err)
{
    const struct layout *layout = table->layout;
    const int variants = layout->with_role[ROLE_VARIANT];
    bool paired = true;
    double round = -1, trial = 0;

    if (!read_number(table, ROLE_ROUND, true, &round, err) ||
        !read_number(table, ROLE_TRIAL, true, &trial, err) ||
        (*text_of(table, ROLE_PAIRED) && !read_flag(table, ROLE_PAIRED, &paired, err)))
        return false;
    run->round = round < 0 ? 0 : (uint32_t)round + table->round_shift;
    run->paired = run->round > 0 && paired;
    run->verification = text_of(table, ROLE_VERIFICATION);
    run->unseen = text_of(table, ROLE_UNSEEN);
    run->gate_doubts = text_of(table, ROLE_GATE_DOUBTS);
    run->trial = (uint32_t)trial;
    run->host = name_of(table, ROLE_HOST);
    run->workload = name_of(table, ROLE_WORKLOAD);
    run->title = text_of(table, ROLE_TITLE);
    read_params(table, &run->params);
    if (variants != NO_COLUMN) {
        run->label = name_of(table, ROLE_VARIANT);
        run->label_kind =
            text_equal(layout->columns.items[variants].name, "command") ? "command" : "variant";
        if (!run->label)
            return refuse(table, ROLE_VARIANT, "a name", err);
    }

    SCOPED(mem_free) char *basis = name_folded(text_of(table, ROLE_BASIS));
    return !*basis || basis_parse(basis, &run->basis) ||
           refuse(table, ROLE_BASIS, "hardware, emulated, instructions or imported", err);
}

/* In "test, before, after", each row may have a metric of its own. */
static bool row_tells_direction(const struct table *table, enum better *out)
{
    const struct layout *layout = table->layout;

    for (size_t i = layout->columns.count; i-- > 0 && !layout->is_export;) {
        const struct column *column = &layout->columns.items[i];

        if ((column->role == ROLE_PARAM || (column->role == ROLE_VARIANT && !layout->has_header)) &&
            column->texts > 0 &&
            !name_has_word(column->name, "profile config mode setting policy") &&
            row_name_tells_direction(layout_cell(layout, table->row, i), out))
            return true;
    }
    return false;
}

static bool read_direction(const struct table *table, const struct column *column,
                           struct metric *metric, enum direction_source *source, struct error *err)
{
    const char *stated = text_of(table, ROLE_BETTER);
    const bool higher = name_has_word(stated, "higher high more larger bigger max up");
    SCOPED(buf_release) struct buf words = {0};
    SCOPED(buf_release) struct buf rest = {0};

    *source = DIRECTION_STATED;
    metric->better = higher ? BETTER_HIGHER : BETTER_LOWER;
    if (*stated)
        return higher != name_has_word(stated, "lower low less smaller fewer min down") ||
               refuse(table, ROLE_BETTER, "higher or lower", err);
    /* A variant may be called "rate-limited"; only a heading that is all metric says anything. */
    if (column->label && !column->metric)
        name_split(column->label, &words, &rest);
    *source = DIRECTION_FROM_NAME;
    if (name_tells_direction(words.size && !rest.size ? words.data : metric->name, metric->unit,
                             &metric->better))
        return true;

    const bool file_tells = table->grids->says_higher != table->grids->says_lower;
    const enum better said = table->grids->says_higher ? BETTER_HIGHER : BETTER_LOWER;
    const bool row_tells = name_has_only(metric->name, "value " STATISTICS) &&
                           row_tells_direction(table, &metric->better);

    if (row_tells ? file_tells && metric->better != said : !file_tells)
        *source = DIRECTION_ASSUMED;
    else if (row_tells)
        *source = DIRECTION_FROM_ROW;
    else
        metric->better = said;
    return true;
}

static bool read_value(struct table *table, size_t index, struct run *run, struct error *err)
{
    const struct column *column = &table->layout->columns.items[index];
    const char *named = text_of(table, ROLE_METRIC);
    struct metric metric = {.unit = *text_of(table, ROLE_UNIT) ? text_of(table, ROLE_UNIT)
                                                               : column->unit};
    struct cell cell;
    double value = 0;

    if (!value_read(table->layout, table->row, index, table->sink, &cell, &value, err))
        return false;
    if (column->label) {
        run->label = column->label;
        run->label_kind = "column";
    }
    readings_release(&run->readings);
    if (cell.kind != CELL_NUMBER)
        return table->sink->take(table->sink, run, err);
    if (!*named)
        named = column->metric ? column->metric : table->section ? table->section : "value";

    SCOPED(mem_free) char *name = table->layout->is_export ? text_copy(named) : name_folded(named);
    metric.name = name;

    const struct unit *unit = unit_find(cell.unit);
    if (unit && !*unit->base)
        value *= unit->factor;
    else if (unit || (*cell.unit && !cell.is_relative))
        metric.unit = cell.unit;
    if (!read_direction(table, column, &metric, &run->direction, err) ||
        !read_flag(table, ROLE_PRIMARY, &metric.primary, err) ||
        !read_flag(table, ROLE_CAN_BE_ZERO, &metric.can_be_zero, err) ||
        !read_number(table, ROLE_RESOLUTION, false, &metric.resolution_pct, err))
        return false;
    readings_add(&run->readings, &metric, value);
    return table->sink->take(table->sink, run, err);
}

static bool read_row(struct table *table, struct error *err)
{
    const struct layout *layout = table->layout;
    SCOPED(run_release) struct run run = run_start(NULL, layout_line(table->layout, table->row));

    /* A name alone heads the rows below. In a summary, a row without one holds changes. */
    if (layout->with_role[ROLE_VARIANT] == 0 && layout->columns.count > 2) {
        const bool is_alone = layout->grid->rows.items[layout->rows.items[table->row]].count == 1;

        if (is_alone && layout->is_summary)
            table->section = text_of(table, ROLE_VARIANT);
        if (is_alone || (layout->is_summary && !*text_of(table, ROLE_VARIANT)))
            return true;
    }
    if (!read_context(table, &run, err))
        return false;
    for (size_t i = 0; i < layout->columns.count; i++) {
        if (layout->columns.items[i].role == ROLE_VALUE && !read_value(table, i, &run, err))
            return false;
    }
    return true;
}

static bool read_table(const struct grids *grids, struct layout *layout, const char *name,
                       struct sink *sink, struct error *err)
{
    SCOPED(strlist_release) struct strlist spellings = {0};
    SCOPED(index_release) struct index folded = {0};
    struct table table = {grids, layout, name, sink, &folded, &spellings};

    notation_find(layout, sink->table->decimal);
    if (!columns_check(layout, sink, err))
        return false;
    layout_tell_skipped(layout, sink);
    for (table.row = 0; table.row < layout->rows.count; table.row++) {
        table.round_shift |= text_equal(text_of(&table, ROLE_ROUND), "0");
    }
    if (layout->is_summary)
        sink->warn(sink, "summary-only",
                   "the table gives means and not the runs behind them, so each counts as one run; "
                   "for an interval, give the runs (from hyperfine, with --export-json)");
    for (table.row = 0; table.row < layout->rows.count; table.row++) {
        if (!read_row(&table, err))
            return false;
    }
    return true;
}

/* Two tables under one heading are kept apart: one of the headings is most likely a slip. */
static char *name_table(const struct grid *grid, size_t position, struct index *seen,
                        struct sink *sink)
{
    const uint32_t before = seen->count;

    if (!grid->heading)
        return text_format("%zu", position);
    if (index_intern_text(seen, grid->heading) == before)
        return text_copy(grid->heading);

    char *name = text_format("%s (table %zu)", grid->heading, position);
    table_warn(sink, "repeated-heading",
               "line %u: the heading '%s' is repeated, and may be a slip; this table is kept "
               "apart as '%s'",
               grid->rows.items[0].line, grid->heading, name);
    return name;
}

static bool read_tables(struct lines *lines, struct sink *sink, struct error *err)
{
    SCOPED(grids_release) struct grids grids = {0};
    SCOPED(index_release) struct index headings = {0};
    size_t count = 0;

    if (!grids_read(lines, sink, &grids, err))
        return false;

    SCOPED(mem_free) struct layout *layouts = mem_new(grids.list.count + 1, sizeof *layouts);
    bool ok = true;
    for (size_t i = 0; ok && i < grids.list.count; i++) {
        struct layout *layout = &layouts[count];

        ok = layout_find(&grids.list.items[i], layout, err) &&
             (layout->rows.count == 0 || layout_assign(layout, sink, err));
        if (!ok || (layout->rows.count > 0 && layout->with_role[ROLE_VALUE] != NO_COLUMN))
            count++;
        else
            layout_release(layout);
    }
    for (size_t i = 0; ok && i < count; i++) {
        SCOPED(mem_free)
        char *name = count > 1 ? name_table(layouts[i].grid, i + 1, &headings, sink) : NULL;

        ok = read_table(&grids, &layouts[i], name, sink, err);
    }
    /* Advice on how to mend a table would mislead. */
    if (!ok && layouts->is_ragged && !sink->table->is_table)
        error_record(err, ERROR_USAGE,
                     UNKNOWN_FORMAT "; if it is a table, --read table names its fault");
    for (size_t i = 0; i < count; i++)
        layout_release(&layouts[i]);
    return ok;
}

const struct format format_table = {"table", grids_is_export, read_tables};
