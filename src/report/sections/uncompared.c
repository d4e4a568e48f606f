/* Summary statistics of a single variant, and of what only one side has. */
#include "report/names.h"
#include "report/numbers.h"
#include "report/sections/sections.h"

static void summary_row(struct page *page, const struct case_set *set,
                        const struct trial_set *trial_set, struct sheet *sheet)
{
    const struct report *report = page->report;
    const struct data_series *series = report_series(report, trial_set);
    const struct summary *stats = &trial_set->stats;
    const struct scale scale = scale_for(series->metric.unit, stats->mean);
    const double figures[] = {stats->mean, stats->stddev, stats->min, stats->median, stats->max};
    SCOPED(buf_release) struct buf text = {0};

    name_case(&text, report, set, series->case_index);
    sheet_cell(sheet, buf_str(&text));
    sheet_cell(sheet,
               report->data->variants.count > 1 ? report_variant(report, trial_set->variant) : "");
    buf_truncate(&text, 0);
    buf_puts(&text, name_metric(series->metric.name));
    if (*scale.unit)
        buf_printf(&text, " (%s)", scale.unit);
    sheet_cell(sheet, buf_str(&text));
    sheet_cell(sheet, say("%zu", stats->n).text);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        sheet_cell(sheet, i > 0 && stats->n == 1
                              ? ""
                              : say_number(figures[i] * scale.factor, i == 1 ? 3 : 4).text);
}

static void summary_rows(struct page *page, const struct case_set *set,
                         const struct case_result *result, struct sheet *sheet)
{
    const struct analysis *analysis = &page->report->analysis;

    for (size_t s = 0; s < result->series_count; s++) {
        const size_t *starts = analysis->trial_sets.starts + result->series[s];

        if (analysis_is_compared(analysis, result->series[s]))
            continue;
        for (size_t i = starts[0]; i < starts[1]; i++)
            summary_row(page, set, &analysis->trial_sets.items[i], sheet);
    }
}

void section_uncompared(struct page *page)
{
    static const char *const figures[] = {"trials", "mean", "stddev", "min", "median", "max"};
    const struct analysis *analysis = &page->report->analysis;

    page_heading(page, HEADING_SECTION,
                 analysis->data->variants.count > 1 ? "On one side only" : "Measurements");
    for (size_t g = 0; g < analysis->case_sets.count; g++) {
        const struct case_set *set = &analysis->case_sets.items[g];
        SCOPED(buf_release) struct buf name = {0};
        struct sheet sheet = {0};

        name_case_set(&name, page->report, set);
        buf_puts(&name, name_basis_mark(page->report, set->host));
        page_heading(page, HEADING_CASE_SET, buf_str(&name));
        buf_truncate(&name, 0);
        name_params(&name, &set->fixed, NULL);
        page_heading(page, HEADING_PANEL, buf_str(&name));
        sheet_column(&sheet, "case", COLUMN_KEY | COLUMN_WRAPS);
        sheet_column(&sheet, "variant", COLUMN_KEY | COLUMN_WRAPS);
        sheet_column(&sheet, "metric", COLUMN_KEY | COLUMN_WRAPS);
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            sheet_column(&sheet, figures[i], COLUMN_NUMBER);
        for (size_t c = 0; c < set->cases.count; c++)
            summary_rows(page, set, &analysis->cases[set->cases.items[c]], &sheet);
        page_sheet(page, &sheet);
    }
}
