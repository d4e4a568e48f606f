/* Each variant's own level, against --slo. */
#include "report/names.h"
#include "report/sections/sections.h"

static void add_row(struct sheet *sheet, const struct report *report, const struct slo_check *check)
{
    static const enum tone tones[] = {
        [SLO_KEPT] = TONE_GOOD, [SLO_BROKEN] = TONE_BAD, [SLO_UNDECIDED] = TONE_DOUBT};
    const struct data_series *series = report_series(report, check->trial_set);
    const struct scale scale = scale_for(series->metric.unit, check->level.value);
    SCOPED(buf_release) struct buf name = {0};

    if (report->data->cases.count > 1)
        name_case_fully(&name, report, series->case_index);
    sheet_cell(sheet, buf_str(&name));
    sheet_cell(sheet, series->metric.name);
    sheet_cell(sheet, report_variant(report, check->trial_set->variant));
    sheet_cell(sheet, say_value(check->level.value, scale).text);
    sheet_cell(sheet, say_level_interval(&check->level, scale).text);
    sheet_cell(sheet, check->slo->as_typed);
    sheet_toned_cell(sheet, slo_result_name(check->result), tones[check->result]);
}

void section_limits(struct page *page)
{
    const struct slos *slos = &page->report->slos;
    struct sheet sheet = {0};

    if (slos->checks.count == 0)
        return;
    page_heading(page, HEADING_SECTION, "Limits");
    sheet_column(&sheet, "case", COLUMN_KEY | COLUMN_WRAPS);
    sheet_column(&sheet, "metric", COLUMN_KEY);
    sheet_column(&sheet, "variant", COLUMN_KEY);
    sheet_column(&sheet, "level", COLUMN_NUMBER);
    sheet_column(&sheet, "joint 95% interval", COLUMN_NUMBER);
    sheet_column(&sheet, "limit", COLUMN_NUMBER);
    sheet_column(&sheet, "result", COLUMN_TEXT);
    for (size_t i = 0; i < slos->checks.count; i++)
        add_row(&sheet, page->report, &slos->checks.items[i]);
    page_sheet(page, &sheet);
}
