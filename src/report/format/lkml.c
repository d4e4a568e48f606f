/* Plain ASCII for a mail: summary statistics host by host, then the intervals. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/format/fold.h"
#include "report/format/formats.h"
#include "report/format/plain.h"
#include "report/names.h"
#include "report/numbers.h"
#include "report/sections/sections.h"

enum { LABEL, COUNT, MIN, MAX, MEAN, MEDIAN, STDDEV, COLUMNS };
enum { MOST_WIDTH = 80, MOST_DIGITS = 5, LEAST_DIGITS = 2 };

static const char *const titles[COLUMNS] = {"LABEL", "COUNT",  "MIN",   "MAX",
                                            "MEAN",  "MEDIAN", "STDDEV"};
static const int least_widths[COLUMNS] = {14, 5, 8, 8, 8, 8, 7};

/* `digits` is below MOST_DIGITS only where the table would be too wide. */
static struct snippet say_figure(double value, bool in_seconds, int digits)
{
    if (digits < MOST_DIGITS && isfinite(value)) {
        const struct snippet plain = say_number(value, digits),
                             other = say("%.*e", digits - 1, value);

        return strlen(plain.text) <= strlen(other.text) ? plain : other;
    }
    if (value != 0 && fabs(value) < 1)
        return in_seconds ? say("%.5f", value) : say_number(value, 5);
    if (fabs(value) >= 1e4 || !isfinite(value))
        return say_number(value, 6);
    return say("%.3f", value + 0.0);
}

static struct snippet say_plain_change(double pct)
{
    return isfinite(pct) && fabs(pct) >= 1e4 ? say(fabs(pct) < 1e6 ? "%+.0f%%" : "%+.0e%%", pct)
                                             : say_percent(pct, 2);
}

static void add_label(struct page *page, struct sheet *sheet, const char *text)
{
    SCOPED(mem_free) char *escaped = plain_escape(page, text);

    sheet_cell(sheet, escaped);
}

/* Without a scale, they are changes in percent. */
static void add_figures(struct sheet *sheet, const struct summary *figures,
                        const struct scale *scale, int digits)
{
    const double values[] = {figures->min, figures->max, figures->mean, figures->median,
                             figures->stddev};

    sheet_cell(sheet, scale ? say("%zu", figures->n).text : "");
    for (size_t i = 0; i < COUNT_OF(values); i++)
        sheet_cell(
            sheet,
            scale ? say_figure(values[i] * scale->factor, text_equal(scale->unit, "s"), digits).text
                  : say_plain_change(values[i]).text);
}

/* Seconds wherever five decimals will do; a case's times share its primary metric's unit. */
static struct scale scale_of(const struct analysis *analysis, uint32_t series)
{
    const struct data_series *own = &analysis->data->series.items[series];
    const uint32_t primary = analysis->cases[own->case_index].primary;
    const bool shared =
        text_equal(analysis->data->series.items[primary].metric.unit, own->metric.unit);
    const double mean =
        analysis->trial_sets.items[analysis->trial_sets.starts[shared ? primary : series]]
            .stats.mean;

    return scale_for(own->metric.unit, text_equal(own->metric.unit, "s") && mean >= 0.1 ? 1 : mean);
}

static void add_series(struct page *page, struct sheet *sheet, uint32_t series, int digits)
{
    const struct report *report = page->report;
    const struct trial_sets *trial_sets = &report->analysis.trial_sets;
    const struct metric *metric = &report->data->series.items[series].metric;
    const struct trial_set *baseline =
        analysis_trial_set(&report->analysis, series, report->baseline);
    const size_t first = trial_sets->starts[series], end = trial_sets->starts[series + 1];
    SCOPED(buf_release) struct buf label = {0};

    if (first == end)
        return;
    const struct scale scale = scale_of(&report->analysis, series);
    buf_puts(&label, text_equal(metric->name, "wall") ? "wall clock" : name_metric(metric->name));
    if (*scale.unit && !text_equal(scale.unit, "s"))
        buf_printf(&label, " (%s)", scale.unit);
    add_label(page, sheet, buf_str(&label));
    sheet_end_row(sheet);
    for (size_t i = first; i <= end; i++) {
        const struct trial_set *trial_set = i == first ? baseline : &trial_sets->items[i - 1];

        if (!trial_set || (i > first && trial_set == baseline))
            continue;
        const struct comparison *one =
            analysis_comparison(&report->analysis, series, trial_set->variant);
        add_label(page, sheet, report_variant(report, trial_set->variant));
        add_figures(sheet, &trial_set->stats, &scale, digits);
        if (one) {
            sheet_cell(sheet, "");
            add_figures(sheet, &one->change_pct, NULL, digits);
        }
    }
}

static void add_titles(struct buf *out, const int *widths)
{
    for (size_t c = 0; c < COLUMNS; c++) {
        const int room = widths[c] + (c == LABEL || c == STDDEV ? 1 : 2);
        const int size = (int)strlen(titles[c]), before = (room - size) / 2 + (c == LABEL);

        buf_printf(out, "%*s%s", before, "", titles[c]);
        if (c != STDDEV)
            buf_printf(out, "%*s|", room - size - before, "");
    }
    buf_putc(out, '\n');
    for (size_t c = 0; c < COLUMNS; c++) {
        for (int i = 0; i < widths[c] + (c == LABEL || c == STDDEV ? 1 : 2); i++)
            buf_putc(out, '-');
        buf_putc(out, c == STDDEV ? '\n' : '+');
    }
}

/* Gives the width of the whole table. */
static int measure(const struct sheet *sheet, bool is_tight, int *widths)
{
    int total = 3 * (COLUMNS - 1);

    for (size_t c = 0; c < COLUMNS; c++)
        widths[c] = is_tight && c != STDDEV ? (int)strlen(titles[c]) : least_widths[c];
    for (size_t i = 0; i < sheet->cells.count; i++) {
        const int width = (int)strlen(sheet->cells.items[i].text);

        widths[i % COLUMNS] = width > widths[i % COLUMNS] ? width : widths[i % COLUMNS];
    }
    for (size_t c = 0; c < COLUMNS; c++)
        total += widths[c];
    return total;
}

/* A long label goes on below its figures. */
static void add_row(struct buf *out, const struct sheet_cell *cells, const int *widths)
{
    SCOPED(strlist_release) struct strlist label = {0};

    fold_lines(cells[LABEL].text, (size_t)widths[LABEL], &label);
    for (size_t line = 0; line < label.count; line++) {
        const char *last = line ? "" : cells[STDDEV].text;

        buf_printf(out, "%-*s |", widths[LABEL], label.items[line]);
        for (size_t c = COUNT; c < STDDEV; c++)
            buf_printf(out, " %-*s |", widths[c], line ? "" : cells[c].text);
        buf_printf(out, "%s%s\n", *last ? " " : "", last);
    }
}

/* False if it is too wide even with the labels folded to `least_label`. */
static bool fit(const struct sheet *sheet, int least_label, int *widths)
{
    if (measure(sheet, false, widths) <= MOST_WIDTH)
        return true;
    const int excess = measure(sheet, true, widths) - MOST_WIDTH;
    const int spare = widths[LABEL] - least_label;

    if (excess > 0 && spare > 0)
        widths[LABEL] -= excess < spare ? excess : spare;
    return excess <= 0 || excess <= spare;
}

static void add_caption(struct page *page, uint32_t case_index)
{
    const struct dataset *data = page->report->data;
    const struct data_case *a_case = &data->cases.items[case_index];
    const char *host = data->hosts.items[a_case->host].name;
    const char *work = name_work(a_case);
    SCOPED(buf_release) struct buf text = {0};

    if (!text_equal(host, basis_name(BASIS_IMPORTED)))
        buf_puts(&text, host);
    if (*work)
        buf_printf(&text, "%s%s", text.size ? ", " : "", work);
    if (text.size && a_case->params.count)
        buf_puts(&text, ", ");
    name_params(&text, &a_case->params, NULL);
    buf_printf(&text, "%s%s:", text.size ? "" : "Results",
               name_basis_mark(page->report, a_case->host));
    page_heading(page, HEADING_SECTION, buf_str(&text));
    page_begin_block(page);
    buf_putc(page->out, '\n');
}

/* The primary metric and the times; the sections below have the rest. */
static void fill_case(struct page *page, uint32_t case_index, int digits, struct sheet *sheet)
{
    static const char *const times[] = {"wall", "sys", "user"};
    const struct analysis *analysis = &page->report->analysis;
    const uint32_t primary = analysis->cases[case_index].primary;

    for (size_t c = 0; c < COLUMNS; c++)
        sheet_column(sheet, titles[c], COLUMN_TEXT);
    add_series(page, sheet, primary, digits);
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        const uint32_t series = analysis_series(analysis, case_index, times[i]);

        if (series != NO_SERIES && series != primary)
            add_series(page, sheet, series, digits);
    }
}

static void add_case(struct page *page, uint32_t case_index)
{
    SCOPED(sheet_release) struct sheet sheet = {0};
    int widths[COLUMNS];

    for (int digits = MOST_DIGITS; digits >= LEAST_DIGITS; digits--) {
        sheet_release(&sheet);
        fill_case(page, case_index, digits, &sheet);
        if (fit(&sheet, digits > LEAST_DIGITS ? least_widths[LABEL] : (int)strlen(titles[LABEL]),
                widths))
            break;
    }
    add_caption(page, case_index);
    add_titles(page->out, widths);
    for (size_t row = 0; row < sheet_rows(&sheet); row++)
        add_row(page->out, sheet_at(&sheet, row, 0), widths);
    page->last = BLOCK_SHEET;
}

void lkml_render(struct page *page)
{
    const struct analysis *analysis = &page->report->analysis;

    page->ops = &mail_ops;
    section_answer(page);
    section_limits(page);
    section_shares(page);
    section_bisection(page);
    for (size_t g = 0; g < analysis->case_sets.count; g++) {
        for (size_t i = 0; i < analysis->case_sets.items[g].cases.count; i++)
            add_case(page, analysis->case_sets.items[g].cases.items[i]);
    }
    page_heading(page, HEADING_SECTION, "Cost");
    section_costs(page);
    section_profiles(page);
    section_why(page);
    section_other_metrics(page);
    section_state(page);
    section_machine(page);
    section_warnings(page);
    section_repeat(page);
}
