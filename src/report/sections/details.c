#include "report/sections/details.h"

#include <math.h>

#include "base/text.h"
#include "report/names.h"
#include "report/sections/sections.h"

enum { FEW_CASES = 2 };

struct detail_table {
    struct page *page;
    const struct case_set *set;
    enum details kind;
    struct sheet sheet;
    const char *case_label; /* for the next row */
};

void change_cell(struct page *page, struct sheet *sheet, const struct estimate *change,
                 struct scale scale)
{
    if (change && change->defined)
        sheet_toned_cell(sheet, say_change_and_reach(change, scale, page->ops->plus_minus).text,
                         change->low > 0 ? TONE_BAD : TONE_PLAIN);
    else
        sheet_cell(sheet, "");
}

static void add_columns(struct detail_table *table)
{
    const struct report *report = table->page->report;
    const struct snippet per_unit = say("per %s", name_unit_of_work(report, table->set));
    const bool two = report->data->variants.count == 2;
    const char *const subjects[] = {[DETAILS_RATES] = "events",
                                    [DETAILS_COUNTERS] = per_unit.text,
                                    [DETAILS_OTHERS] = "metric"};
    struct sheet *sheet = &table->sheet;

    sheet_column(sheet, "case", COLUMN_KEY | COLUMN_WRAPS);
    sheet_column(sheet, subjects[table->kind], COLUMN_KEY | COLUMN_WRAPS);
    sheet_column(sheet, "variant", COLUMN_KEY | COLUMN_WRAPS);
    if (table->kind == DETAILS_RATES) {
        sheet_column(sheet, "per CPU-second", COLUMN_NUMBER);
        sheet_column(sheet, per_unit.text, COLUMN_NUMBER);
        sheet_column(sheet, "change", COLUMN_NUMBER);
    } else {
        sheet_column(sheet, report_variant(report, report->baseline), COLUMN_NUMBER);
        sheet_column(sheet, two ? report_variant(report, !report->baseline) : "mean",
                     COLUMN_NUMBER | COLUMN_OPTIONAL);
        cost_columns(sheet);
    }
}

static void begin_row(struct detail_table *table, const char *metric, const char *variant)
{
    sheet_cell(&table->sheet, table->case_label);
    sheet_cell(&table->sheet, name_metric(metric));
    sheet_cell(&table->sheet, variant);
    table->case_label = "";
}

static void rate_rows(struct detail_table *table, uint32_t case_index, const char *event)
{
    const struct report *report = table->page->report;
    const uint32_t series = analysis_series(&report->analysis, case_index, event);
    const char *label = event;
    struct event_rate rate;

    for (size_t row = 0; row <= table->set->outcomes.count; row++) {
        const uint32_t variant =
            row ? table->set->outcomes.items[row - 1].variant : report->baseline;
        const struct comparison *one = analysis_comparison(&report->analysis, series, variant);
        const struct estimate *change = one ? &one->difference : NULL;

        if (!why_rate(&report->analysis, case_index, variant, event, &rate))
            continue;
        begin_row(table, label, report_variant(report, variant));
        sheet_cell(&table->sheet,
                   isnan(rate.per_cpu_second) ? "" : say_number(rate.per_cpu_second, 3).text);
        sheet_cell(&table->sheet, say_number(rate.per_unit, 3).text);
        change_cell(table->page, &table->sheet, change,
                    scale_for_changes("", &change, one ? 1 : 0));
        label = "";
    }
}

/* Whether the split of CPU time or the rates show it. */
static bool is_explained(const struct report *report, const struct comparison *comparison)
{
    const struct data_series *series = report_series(report, comparison->variant);
    struct cpu_breakdown split;

    for (size_t i = 0; i < EVENT_KIND_COUNT; i++) {
        if (text_equal(series->metric.name, event_kinds[i]))
            return true;
    }
    for (size_t i = 0; i < CPU_ACCOUNT_COUNT; i++) {
        if (text_equal(series->metric.name, cpu_accounts[i].user) ||
            text_equal(series->metric.name, cpu_accounts[i].sys))
            return why_split(&report->analysis, series->case_index, comparison->variant->variant,
                             &cpu_accounts[i], &split);
    }
    return false;
}

static void metric_rows(struct detail_table *table, uint32_t case_index)
{
    const struct report *report = table->page->report;
    const struct case_result *result = &report->analysis.cases[case_index];
    const struct metric *former = NULL;

    for (size_t i = result->primary_count; i < result->comparison_count; i++) {
        const struct comparison *one =
            &report->analysis.comparisons.items[result->first_comparison + i];
        const struct metric *metric = &report_series(report, one->variant)->metric;
        const double before = one->baseline->stats.mean, after = one->variant->stats.mean;
        const struct scale scale = scale_for(metric->unit, before != 0 ? before : after);

        if (why_is_counter(metric->name) != (table->kind == DETAILS_COUNTERS) ||
            is_explained(report, one))
            continue;
        begin_row(table, metric == former ? "" : metric->name,
                  report->data->variants.count > 2 ? report_variant(report, one->variant->variant)
                                                   : "");
        sheet_cell(&table->sheet, metric == former ? "" : say_value(before, scale).text);
        sheet_cell(&table->sheet, say_value(after, scale).text);
        cost_cells(&table->sheet, report, one);
        former = metric;
    }
}

static void add_rows(struct detail_table *table, uint32_t case_index)
{
    if (table->kind != DETAILS_RATES) {
        metric_rows(table, case_index);
        return;
    }
    for (size_t i = 0; i < EVENT_KIND_COUNT; i++)
        rate_rows(table, case_index, event_kinds[i]);
}

bool shows_details(const struct page *page, const struct case_set *set, uint32_t case_index)
{
    const struct report *report = page->report;

    if (!page->ops->brief || set->cases.count <= FEW_CASES)
        return true;
    bool any_is_slower = false;
    for (size_t i = 0; i < set->outcomes.count; i++) {
        const struct comparison *worst = set->outcomes.items[i].worst;

        /* A case that noise put on top would show that noise again, in narrower intervals. */
        if (worst->judgement.verdict != VERDICT_SLOWER)
            continue;
        if (report_series(report, worst->variant)->case_index == case_index)
            return true;
        any_is_slower = true;
    }
    return !any_is_slower && case_index == set->cases.items[0];
}

/* A brief page has no room for a column of cases, and gives each a table. */
void details_add(struct page *page, const struct case_set *set, enum details kind)
{
    const bool brief = page->ops->brief, select = brief && set->cases.count > FEW_CASES;
    struct detail_table table = {page, set, kind};

    for (size_t i = 0; i < set->cases.count; i++) {
        SCOPED(buf_release) struct buf name = {0};

        if (!shows_details(page, set, set->cases.items[i]))
            continue;
        name_case(&name, page->report, set, set->cases.items[i]);
        if (select)
            buf_puts(&name, " (--format markdown has every case)");
        if (table.sheet.columns.count == 0)
            add_columns(&table);
        table.case_label = brief ? "" : buf_str(&name);
        add_rows(&table, set->cases.items[i]);
        if (brief) {
            page_heading(page, HEADING_PANEL, buf_str(&name));
            page_sheet(page, &table.sheet);
        }
    }
    page_heading(page, HEADING_PANEL, NULL);
    page_sheet(page, &table.sheet);
}
