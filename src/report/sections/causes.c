/* "Why": the split of CPU time, rates of events and hardware counters; then the other metrics. */
#include "analysis/why.h"
#include "base/text.h"
#include "report/names.h"
#include "report/numbers.h"
#include "report/sections/details.h"
#include "report/sections/sections.h"

static void state_share(struct page *page, uint32_t variant, const struct cpu_account *account,
                        const struct cpu_breakdown *split)
{
    static const char *const findings[] = {
        [SHARE_USER] = "user time; system time shows no clear rise",
        [SHARE_SYSTEM] = "system time; user time shows no clear rise",
        [SHARE_BOTH] = "both user and system time",
        [SHARE_MOSTLY_USER] = "user time, and a smaller amount of system time",
        [SHARE_MOSTLY_SYSTEM] = "system time, and a smaller amount of user time",
    };

    if (findings[split->share])
        page_prose(page, PROSE_PLAIN, "%s adds%s%s%s %s.", report_variant(page->report, variant),
                   *account->owner ? " to the " : "", account->owner, *account->owner ? "'s" : "",
                   findings[split->share]);
}

static void change_cells(struct sheet *sheet, const struct estimate *change, struct scale scale)
{
    sheet_toned_cell(sheet, say_change(change, scale).text,
                     change->low > 0 ? TONE_BAD : TONE_PLAIN);
    sheet_cell(sheet, say_change_interval(change, scale).text);
}

static void time_row(struct sheet *sheet, const char *variant, const char *label,
                     const struct comparison *comparison, struct scale scale)
{
    const double mean = comparison->baseline->stats.mean;

    sheet_cell(sheet, variant);
    sheet_cell(sheet, label);
    sheet_cell(sheet, say_value(mean, scale_for("s", mean)).text);
    change_cells(sheet, &comparison->difference, scale);
    sheet_cell(sheet,
               comparison->judgement.cost.defined ? say_cost(&comparison->judgement).text : "");
}

static void time_rows(struct sheet *sheet, const char *variant, const struct cpu_account *account,
                      const struct cpu_breakdown *split)
{
    const struct scale scale = scale_for_split(split);
    const char *blank = *account->owner ? " " : "";

    time_row(sheet, variant, say("%s%suser", account->owner, blank).text, split->user, scale);
    time_row(sheet, "", say("%s%ssystem", account->owner, blank).text, split->sys, scale);
    if (split->wall)
        time_row(sheet, "", "wall", split->wall, scale);
    if (split->waiting.defined) {
        sheet_cell(sheet, "");
        sheet_cell(sheet, "waiting");
        sheet_cell(sheet, "");
        change_cells(sheet, &split->waiting, scale);
        sheet_end_row(sheet);
    }
}

/* For one case: a row for each kind of time. */
static void add_full_split(struct page *page, const struct case_set *set)
{
    const struct report *report = page->report;
    struct sheet sheet = {0};
    struct cpu_breakdown split;

    sheet_column(&sheet, "variant", COLUMN_KEY | COLUMN_WRAPS);
    sheet_column(&sheet, say("per %s", name_unit_of_work(report, set)).text, COLUMN_KEY);
    sheet_column(&sheet, report_variant(report, report->baseline), COLUMN_NUMBER);
    sheet_column(&sheet, "change", COLUMN_NUMBER);
    sheet_column(&sheet, "95% interval", COLUMN_TEXT);
    sheet_column(&sheet, "", COLUMN_NUMBER | COLUMN_OPTIONAL);
    for (size_t i = 0; i < set->outcomes.count; i++) {
        const uint32_t variant = set->outcomes.items[i].variant;

        for (size_t a = 0; a < CPU_ACCOUNT_COUNT; a++) {
            if (!why_split(&report->analysis, set->cases.items[0], variant, &cpu_accounts[a],
                           &split))
                continue;
            /* Among many intervals one is bound to stray, so words are for a cost that is there. */
            if (set->outcomes.items[i].worst->judgement.direction > 0)
                state_share(page, variant, &cpu_accounts[a], &split);
            time_rows(&sheet,
                      report->data->variants.count > 2 ? report_variant(report, variant) : "",
                      &cpu_accounts[a], &split);
        }
    }
    page_sheet(page, &sheet);
}

static void sweep_rows(struct page *page, const struct case_set *set, uint32_t case_index,
                       struct sheet *sheet)
{
    const struct report *report = page->report;
    SCOPED(buf_release) struct buf name = {0};
    struct cpu_breakdown split;

    name_case(&name, report, set, case_index);
    for (size_t i = 0; i < set->outcomes.count; i++) {
        const uint32_t variant = set->outcomes.items[i].variant;

        for (size_t a = 0; a < CPU_ACCOUNT_COUNT; a++) {
            if (!why_split(&report->analysis, case_index, variant, &cpu_accounts[a], &split))
                continue;
            const struct scale scale = scale_for_split(&split);
            sheet_cell(sheet, buf_str(&name));
            sheet_cell(sheet, set->outcomes.count > 1 ? report_variant(report, variant) : "");
            sheet_cell(sheet, cpu_accounts[a].owner);
            change_cell(page, sheet, &split.user->difference, scale);
            change_cell(page, sheet, &split.sys->difference, scale);
            change_cell(page, sheet, split.wall ? &split.wall->difference : NULL, scale);
            change_cell(page, sheet, &split.waiting, scale);
        }
    }
}

/* For a sweep: a row for each case. */
static void add_sweep_split(struct page *page, const struct case_set *set)
{
    struct sheet sheet = {0};

    sheet_column(&sheet, say("change per %s", name_unit_of_work(page->report, set)).text,
                 COLUMN_KEY | COLUMN_WRAPS);
    sheet_column(&sheet, "variant", COLUMN_KEY | COLUMN_WRAPS);
    sheet_column(&sheet, "in", COLUMN_KEY);
    sheet_column(&sheet, "user", COLUMN_NUMBER);
    sheet_column(&sheet, "system", COLUMN_NUMBER);
    sheet_column(&sheet, "wall", COLUMN_NUMBER);
    sheet_column(&sheet, "waiting", COLUMN_NUMBER | COLUMN_OPTIONAL);
    for (size_t i = 0; i < set->cases.count; i++)
        sweep_rows(page, set, set->cases.items[i], &sheet);
    page_sheet(page, &sheet);
}

static bool has_intervals(const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->comparisons.count; i++) {
        if (analysis->comparisons.items[i].difference.has_interval)
            return true;
    }
    return false;
}

static void mark_one_by_one(struct page *page)
{
    page_heading(page, HEADING_CASE_SET, NULL);
    if (!page->pending[HEADING_SECTION] && has_intervals(&page->report->analysis))
        page_prose(
            page, PROSE_SMALL,
            "Intervals in this section hold one by one, not jointly, so they give no verdict.");
}

void section_why(struct page *page)
{
    const struct analysis *analysis = &page->report->analysis;
    const struct notes *notes = &page->report->notes;

    page_heading(page, HEADING_SECTION, "Why");
    for (size_t g = 0; g < analysis->case_sets.count; g++) {
        const struct case_set *set = &analysis->case_sets.items[g];

        if (set->outcomes.count == 0)
            continue;
        heading_for_case_set(page, set);
        if (set->cases.count == 1)
            add_full_split(page, set);
        else
            add_sweep_split(page, set);
        if (page->ops->split_figure)
            page->ops->split_figure(page, set);
        details_add(page, set, DETAILS_RATES);
        details_add(page, set, DETAILS_COUNTERS);
    }
    mark_one_by_one(page);
    for (size_t i = 0; i < notes->count; i++) {
        if (text_equal(notes->items[i].code, NOTE_NO_COUNTERS))
            page_prose(page, PROSE_SMALL, "%s", notes->items[i].message);
    }
}

void section_other_metrics(struct page *page)
{
    const struct analysis *analysis = &page->report->analysis;

    page_heading(page, HEADING_SECTION, "Other metrics");
    for (size_t g = 0; g < analysis->case_sets.count; g++) {
        const struct case_set *set = &analysis->case_sets.items[g];

        heading_for_case_set(page, set);
        details_add(page, set, DETAILS_OTHERS);
    }
    mark_one_by_one(page);
}
