/* Tables: each cell of a column of values is one run. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "reader/index.h"
#include "reader/table/grids.h"
#include "reader/table/naming.h"
#include "reader/table/values.h"
#include "reader/text/scan.h"

struct table {
    const struct grids *grids;
    const struct layout *layout;
    const char *name; /* the parameter that tells it from the file's other tables; or NULL */
    struct notation notation;
    struct sink *sink;
    struct index folded; /* names in any letter case, and how each was first spelt */
    struct strlist spellings;
    char *section;        /* in a summary, the metric that a row of its own named */
    uint32_t round_shift; /* 1 where rounds count from 0 */
    size_t row, line;
};

static void table_release(struct table *table)
{
    index_release(&table->folded);
    strlist_release(&table->spellings);
    mem_free(&table->section);
}

/* An apostrophe in front keeps a spreadsheet from running a cell as a formula. */
static const char *unguarded(const char *text)
{
    const char *first = text[0] == '\'' ? text + 1 + strspn(text + 1, " ") : "";

    return *first && strchr("=+-@'\t\n", *first) ? text + 1 : text;
}

static const char *text_of(const struct table *table, enum role role)
{
    const int column = table->layout->with_role[role];

    return column == NO_COLUMN
               ? ""
               : unguarded(grid_cell(table->layout->grid, table->row, (size_t)column));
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

    const uint32_t number = index_intern(&table->folded, &key);
    if (number == table->spellings.count) {
        SCOPED(mem_free) char *copy = text_copy(text);

        strlist_add(&table->spellings, text_trim(copy));
    }
    return table->spellings.items[number];
}

static const char *name_of(struct table *table, enum role role)
{
    const char *text = text_of(table, role);

    return *text ? spelling_of(table, (size_t)table->layout->with_role[role], text) : NULL;
}

static bool refuse(const struct table *table, enum role role, const char *wanted, struct error *err)
{
    return error_set(err, ERROR_USAGE, "line %zu: the column '%s' holds '%.100s', and not %s",
                     table->line,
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
    for (size_t i = 0; i < layout->columns.count; i++) {
        const struct column *column = &layout->columns.items[i];
        const char *text = unguarded(grid_cell(layout->grid, table->row, i)), *rest = text;
        const char *bare = scan_after(column->heading, layout->is_export ? "param:" : "parameter_");
        const char *name = bare                ? bare
                           : layout->is_export ? unguarded(column->heading)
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
    if (!*text_of(table, ROLE_BASIS))
        return true;

    SCOPED(mem_free) char *basis = name_folded(text_of(table, ROLE_BASIS));
    return basis_parse(basis, &run->basis) ||
           refuse(table, ROLE_BASIS, "hardware, emulated, instructions or imported", err);
}

/* In "test, before, after", each row may have a metric of its own. */
static bool row_tells_direction(const struct table *table, enum better *out)
{
    const struct layout *layout = table->layout;
    const enum role role = layout->columns.items[0].role;
    enum better better;

    if (layout->is_export ||
        !(role == ROLE_PARAM || (role == ROLE_VARIANT && !layout->has_header)) ||
        layout->columns.items[0].texts == 0 ||
        !row_name_tells_direction(grid_cell(layout->grid, table->row, 0), &better))
        return false;
    *out = better;
    return true;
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
    if (text_equal(metric->name, "value") && row_tells_direction(table, &metric->better))
        return true;
    if (table->grids->says_higher == table->grids->says_lower)
        *source = DIRECTION_ASSUMED;
    else if (table->grids->says_higher)
        metric->better = BETTER_HIGHER;
    return true;
}

static bool read_cell(struct table *table, size_t index, struct cell *cell, double *value,
                      struct error *err)
{
    const char *heading = table->layout->columns.items[index].heading;
    const char *text = unguarded(grid_cell(table->layout->grid, table->row, index));
    const bool is_long = table->layout->with_role[ROLE_METRIC] != NO_COLUMN;

    *cell = cell_parse(text);
    if (cell->kind == CELL_TEXT)
        return error_set(err, ERROR_USAGE,
                         "line %zu: '%.100s' in the column '%s' is not a number; correct it, or "
                         "empty the cell",
                         table->line, text, heading);
    if (cell->kind == CELL_MISSING || (cell->kind == CELL_EMPTY && is_long)) {
        SCOPED(mem_free)
        char *message =
            text_format("line %zu has no value in the column '%s'", table->line, heading);

        table->sink->warn(table->sink, "missing-value", message);
    }
    return cell->kind != CELL_NUMBER ||
           notation_read(&table->notation, cell, text, table->line, table->sink, value, err);
}

static bool read_value(struct table *table, size_t index, struct run *run, struct error *err)
{
    const struct column *column = &table->layout->columns.items[index];
    const char *named = text_of(table, ROLE_METRIC);
    struct metric metric = {.unit = *text_of(table, ROLE_UNIT) ? text_of(table, ROLE_UNIT)
                                                               : column->unit};
    struct cell cell;
    double value = 0;

    if (!read_cell(table, index, &cell, &value, err))
        return false;
    if (cell.kind != CELL_NUMBER)
        return true;
    if (!*named)
        named = column->metric ? column->metric : table->section ? table->section : "value";

    SCOPED(mem_free) char *name = table->layout->is_export ? text_copy(named) : name_folded(named);
    metric.name = name;
    if (cell.unit && cell.unit->base[0])
        metric.unit = cell.unit->name;
    else if (cell.unit)
        value *= cell.unit->factor;
    if (!read_direction(table, column, &metric, &run->direction, err) ||
        !read_flag(table, ROLE_PRIMARY, &metric.primary, err) ||
        !read_flag(table, ROLE_CAN_BE_ZERO, &metric.can_be_zero, err) ||
        !read_number(table, ROLE_RESOLUTION, false, &metric.resolution_pct, err))
        return false;
    if (column->label) {
        run->label = column->label;
        run->label_kind = "column";
    }
    readings_release(&run->readings);
    readings_add(&run->readings, &metric, value);
    return table->sink->take(table->sink, run, err);
}

static bool read_row(struct table *table, struct error *err)
{
    const struct layout *layout = table->layout;
    SCOPED(run_release) struct run run = run_start(NULL, table->line);

    if (layout->is_summary && layout->with_role[ROLE_VARIANT] == 0) {
        if (layout->grid->rows.items[table->row].count == 1)
            text_assign(&table->section, text_of(table, ROLE_VARIANT));
        /* A row without a name holds the changes in percent. */
        if (layout->grid->rows.items[table->row].count == 1 || !*text_of(table, ROLE_VARIANT))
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

static bool read_table(const struct grids *grids, const struct layout *layout, const char *name,
                       struct sink *sink, struct error *err)
{
    SCOPED(table_release) struct table table = {grids, layout, name, .sink = sink};

    table.notation = notation_of(layout, sink->table->decimal);
    for (size_t i = 0; i < layout->rows.count; i++) {
        table.row = layout->rows.items[i];
        table.round_shift |= text_equal(text_of(&table, ROLE_ROUND), "0");
    }
    if (layout->is_summary)
        sink->warn(sink, "summary-only",
                   "the table gives means and not the runs behind them, so each counts as one run; "
                   "for an interval, give the runs (from hyperfine, with --export-json)");
    for (size_t i = 0; i < layout->rows.count; i++) {
        table.row = layout->rows.items[i];
        table.line = layout->grid->rows.items[table.row].line;
        if (!read_row(&table, err))
            return false;
    }
    return true;
}

struct layouts {
    VEC_FIELDS(struct layout);
};

static void layouts_release(struct layouts *layouts)
{
    for (size_t i = 0; i < layouts->count; i++)
        layout_release(&layouts->items[i]);
    mem_free(&layouts->items);
}

static bool find_layouts(const struct grids *grids, struct sink *sink, struct layouts *out,
                         struct error *err)
{
    for (size_t i = 0; i < grids->list.count; i++) {
        struct layout *layout = VEC_ADD(out);

        if (!layout_find(&grids->list.items[i], sink, layout, err) ||
            (layout->rows.count > 0 && !layout_assign(layout, sink, err)))
            return false;
        if (layout->rows.count == 0 || layout->with_role[ROLE_VALUE] == NO_COLUMN) {
            layout_release(layout);
            out->count--;
        }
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
    SCOPED(mem_free)
    char *message =
        text_format("line %u: the heading '%s' is repeated, and may be a slip; this table is kept "
                    "apart as '%s'",
                    grid->rows.items[0].line, grid->heading, name);
    sink->warn(sink, "repeated-heading", message);
    return name;
}

static bool read_tables(struct lines *lines, struct sink *sink, struct error *err)
{
    SCOPED(grids_release) struct grids grids = {0};
    SCOPED(layouts_release) struct layouts layouts = {0};
    SCOPED(index_release) struct index headings = {0};

    if (!grids_read(lines, sink, &grids, err) || !find_layouts(&grids, sink, &layouts, err))
        return false;
    for (size_t i = 0; i < layouts.count; i++) {
        const struct layout *layout = &layouts.items[i];
        SCOPED(mem_free)
        char *name = layouts.count > 1 ? name_table(layout->grid, i + 1, &headings, sink) : NULL;

        if (!read_table(&grids, layout, name, sink, err))
            return false;
    }
    return true;
}

const struct format format_table = {"table", grids_is_export, read_tables};
