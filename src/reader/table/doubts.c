/* Headings give columns their roles. Here the cells get a say: where they put a role in doubt, a
 * wrong guess would pool different things or change the baseline. */
#include <math.h>

#include "base/text.h"
#include "model/notes.h"
#include "reader/table/grids.h"
#include "reader/table/naming.h"
#include "reader/table/values.h"

#define CLOCKS "t time sec secs second seconds elapsed"
#define FAILURES "fail failed error crash crashed timeout oom"
#define SETTLE "; settle it with --by '%s', --ignore '%s' or --by none"

/* No two variants are FAR times apart in most rows. */
enum { FAR = 20 };

/* How the first numbers of a column go from row to row, and beside the other columns of values. */
struct course {
    double values[SAMPLE_ROWS];
    size_t count;
    bool is_stepped; /* results jitter; settings stay, jump or step evenly */
    bool is_round;   /* each has two significant digits at most, or is a power of two */
    bool is_constant, is_sweep, ticks;
    bool is_far;      /* from all the others */
    bool is_followed; /* another rises and falls with it */
    size_t others;
};

static bool is_round(double value)
{
    const double digits = value / pow(10, floor(log10(value)) - 1);

    return value == 0 || fabs(digits - round(digits)) < 1e-9 || log2(value) == floor(log2(value));
}

static void follow(const struct layout *layout, size_t column, struct course *out)
{
    const double *values = out->values;
    size_t jitters = 0;

    out->is_round = out->is_sweep = true;
    out->is_constant = layout->rows.count > 1;
    out->ticks = layout->rows.count > 2;
    for (size_t i = 0; i < layout->rows.count && i < SAMPLE_ROWS; i = ++out->count) {
        out->values[i] = value_peek(layout, i, column);
        out->is_round &= is_round(values[i]);
        out->is_sweep &= values[i] == floor(values[i]) && (i == 0 || values[i] > values[i - 1]);
        if (i == 0)
            continue;

        const double step = values[i] - values[i - 1], first = values[1] - values[0];
        const bool is_even = fabs(step - first) < first / 10;
        jitters += step != 0 && fabs(step) < fabs(values[i - 1]) / 5 && !(is_even && i > 1);
        out->is_constant &= step == 0;
        out->ticks &= values[0] <= 2 * first && (is_even || (i > 2 && values[i] == values[0]));
    }
    out->is_sweep &= out->count > 1 && values[out->count - 1] >= 2 * values[0];
    out->is_stepped = 4 * jitters < out->count;
    out->is_far = true;
    for (size_t k = 0; k < layout->columns.count && out->others < FAR; k++) {
        double least = INFINITY, most = 0;
        size_t far = 0;

        if (k == column || layout->columns.items[k].role != ROLE_VALUE)
            continue;
        for (size_t i = 0; i < out->count; i++) {
            const double ratio = values[i] / value_peek(layout, i, k);

            far += fabs(log(ratio)) > log(FAR);
            least = fmin(least, ratio);
            most = fmax(most, ratio);
        }
        out->is_far &= 2 * far > out->count;
        out->is_followed |= most < 2 * least;
        out->others++;
    }
}

static bool recurs(const struct layout *layout, size_t row, size_t column)
{
    for (size_t i = 0; i < layout->rows.count; i++) {
        if (i != row &&
            text_equal(layout_cell(layout, i, column), layout_cell(layout, row, column)))
            return true;
    }
    return false;
}

static bool check_values(const struct layout *layout, size_t index, bool is_first,
                         struct sink *sink, struct error *err)
{
    const struct column *column = &layout->columns.items[index];
    const char *name = column->heading;
    struct course own = {0};
    enum better better;

    follow(layout, index, &own);
    /* The seconds of one run share its luck: as repeats they give too narrow an interval. */
    if (own.ticks && own.others > 0 && name_is_among(column->name, CLOCKS))
        return error_set(err, ERROR_USAGE,
                         "line %u: the column '%s' ticks like a clock, and the moments of one "
                         "run are not repeats; give a row for each run, or if these are runs, "
                         "add --ignore '%s' or --by none",
                         layout_line(layout, 0), name, name);
    if (own.others == 0 || name_has_word(name, BASELINES) ||
        (column->metric && (!layout->rows_name_variants ||
                            name_tells_direction(column->name, column->unit, &better))))
        return true;

    const bool is_odd = own.is_stepped && own.others > 1 && (!own.is_followed || own.is_constant);
    const bool is_setting =
        layout->rows_name_variants
            ? own.is_round && own.is_stepped && !own.is_constant && recurs(layout, 0, index) &&
                  recurs(layout, own.count - 1, index)
            : (index == 0 && own.is_sweep) || (own.is_stepped && own.is_far && is_first) ||
                  (own.is_round && (is_odd || (own.is_stepped && own.is_far && own.others > 1)));
    if (is_setting)
        return error_set(err, ERROR_USAGE,
                         "line %u: the column '%s' may hold a parameter or results" SETTLE,
                         layout_line(layout, 0), name, name, name);
    if (is_odd && is_first && !layout->rows_name_variants)
        table_warn(sink, NOTE_BASELINE_ASSUMED,
                   "the column '%s' is taken for the baseline, but may be a parameter" SETTLE, name,
                   name, name);
    return true;
}

/* Text in a few rows is a remark, or a name that holds for the rows below as well. */
static bool check_texts(const struct layout *layout, size_t index, struct error *err)
{
    const struct column *column = &layout->columns.items[index];
    size_t row = 0;

    if (column->texts == 0 || column->blanks < column->texts + column->numbers)
        return true;
    while (!*layout_cell(layout, row, index))
        row++;
    return recurs(layout, row, index) ||
           error_set(err, ERROR_USAGE,
                     "line %u: the column '%s' is filled here, but not in most rows; fill it in, "
                     "or add --ignore '%s' if it holds remarks, or --by '%s' if it is a parameter",
                     layout_line(layout, row), column->heading, column->heading, column->heading);
}

bool columns_check(const struct layout *layout, struct sink *sink, struct error *err)
{
    const bool is_wide = layout->columns.items[layout->with_role[ROLE_VALUE]].label != NULL;
    size_t values = 0;

    for (size_t i = 0; !layout->is_export && i < layout->columns.count; i++) {
        const struct column *column = &layout->columns.items[i];

        if (column->is_settled)
            continue;
        if (column->role == ROLE_PARAM && !check_texts(layout, i, err))
            return false;
        if (column->role == ROLE_VALUE && !sink->table->by &&
            !check_values(layout, i, values == 0, sink, err))
            return false;
        /* A variant whose runs gave no figures does not look like one. */
        if (column->role != ROLE_VALUE && is_wide && *column->name &&
            !column_is_setting(column->name) && !column_is_counter(column->name) &&
            (column->numbers + column->texts == 0 ||
             name_is_among(layout_cell(layout, 0, i), FAILURES)))
            table_warn(sink, values == 0 ? NOTE_BASELINE_ASSUMED : "missing-value",
                       "the column '%s' has too few figures to be a variant; add --ignore '%s' if "
                       "it is none",
                       column->heading, column->heading);
        values += column->role == ROLE_VALUE;
    }
    if (!layout->has_header && layout->columns.count > (values > 1 ? 1 : 2) && !sink->table->by)
        table_warn(sink, "header-assumed",
                   "it is read as a table without a header, and each column of numbers as results; "
                   "if that is wrong, add a header, or name a parameter as in --by column1");
    return true;
}
