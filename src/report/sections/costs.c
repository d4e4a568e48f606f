/* The tables of primary costs. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/case_set.h"
#include "base/text.h"
#include "base/units.h"
#include "report/names.h"
#include "report/numbers.h"
#include "report/sections/sections.h"

void heading_for_case_set(struct page *page, const struct case_set *set)
{
    const char *mark = name_basis_mark(page->report, set->host);
    SCOPED(buf_release) struct buf text = {0};

    if (page->report->analysis.case_sets.count > 1 || *mark) {
        name_case_set(&text, page->report, set);
        buf_puts(&text, mark);
    }
    page_heading(page, HEADING_CASE_SET, buf_str(&text));
}

void cost_columns(struct sheet *sheet)
{
    sheet_column(sheet, "cost", COLUMN_NUMBER);
    sheet_column(sheet, "95% interval", COLUMN_TEXT);
}

void cost_cells(struct sheet *sheet, const struct report *report,
                const struct comparison *comparison)
{
    const struct metric *metric = &report_series(report, comparison->variant)->metric;
    const struct judgement *judgement = &comparison->judgement;
    const struct estimate *change = &comparison->difference;

    if (judgement->cost.defined) {
        sheet_toned_cell(sheet, say_cost(judgement).text,
                         !comparison->primary || tone_of(judgement) == TONE_DOUBT
                             ? TONE_PLAIN
                             : tone_of(judgement));
        sheet_cell(sheet, say_interval(judgement).text);
    } else if (change->value == 0 && estimate_half_width(change) == 0) {
        sheet_cell(sheet, "0");
        sheet_cell(sheet, change->has_interval ? "0 to 0" : "");
    } else {
        /* A cost is positive where it is worse, so a rate's difference cannot stand in for one. */
        const struct scale scale = scale_for_changes(metric->unit, &change, 1);
        const bool turned = metric->better == BETTER_HIGHER;

        sheet_cell(sheet, say("%s%s", turned ? "by " : "", say_change(change, scale).text).text);
        sheet_cell(sheet, say_change_interval(change, scale).text);
    }
}

static void verdict_columns(struct page *page, struct sheet *sheet)
{
    if (page->ops->ratios)
        sheet_column(sheet, "ratio", COLUMN_NUMBER);
    cost_columns(sheet);
    sheet_column(sheet, "verdict", COLUMN_WRAPS);
    sheet_column(sheet, "needs", COLUMN_NUMBER);
}

static void verdict_cells(struct page *page, struct sheet *sheet,
                          const struct comparison *comparison)
{
    if (comparison) {
        if (page->ops->ratios)
            sheet_cell(sheet, say_ratio(&comparison->judgement).text);
        cost_cells(sheet, page->report, comparison);
        sheet_toned_cell(sheet,
                         name_verdict(&report_series(page->report, comparison->variant)->metric,
                                      &comparison->judgement),
                         tone_of(&comparison->judgement));
        if (comparison->judgement.rounds_needed)
            sheet_cell(sheet, say("~%" PRIu64, comparison->judgement.rounds_needed).text);
    }
    sheet_end_row(sheet);
}

/* In the baseline's unit. A unit that never changes stands in the heading. */
static void mean_cell(struct page *page, struct sheet *sheet, uint32_t series, uint32_t variant)
{
    const struct analysis *analysis = &page->report->analysis;
    const struct metric *metric = &analysis->data->series.items[series].metric;
    const struct trial_set *trial_set = analysis_trial_set(analysis, series, variant);
    const struct trial_set *baseline = analysis_trial_set(analysis, series, page->report->baseline);

    if (!trial_set) {
        sheet_cell(sheet, "-");
        return;
    }
    const double mean = trial_set->stats.mean;
    const double size = baseline && baseline->stats.mean != 0 ? baseline->stats.mean : mean;
    if (unit_scales(metric->unit))
        sheet_cell(sheet, say_value(mean, scale_for(metric->unit, size)).text);
    else if (!page->ops->brief && metric->better == BETTER_HIGHER && mean >= 10 && mean < 1e6)
        sheet_cell(sheet, say("%.2f", mean).text);
    else
        sheet_cell(sheet, say_number(mean, 4).text);
}

static const char *axis_value(const struct report *report, const struct case_set *set,
                              uint32_t case_index)
{
    return set->axis ? strmap_get(&report->data->cases.items[case_index].params, set->axis) : "";
}

/* A row for each case, with both variants in it. */
static void fill_two_variants(struct page *page, const struct case_set *set,
                              const struct panel *panel, struct sheet *sheet)
{
    const struct report *report = page->report;
    const uint32_t variant = set->outcomes.items[0].variant;

    sheet_column(sheet, report_variant(report, report->baseline), COLUMN_NUMBER);
    sheet_column(sheet, report_variant(report, variant), COLUMN_NUMBER | COLUMN_OPTIONAL);
    verdict_columns(page, sheet);
    for (size_t i = 0; i < panel->count; i++) {
        const uint32_t series = report->analysis.cases[panel->cases[i]].primary;

        sheet_cell(sheet, axis_value(report, set, panel->cases[i]));
        mean_cell(page, sheet, series, report->baseline);
        mean_cell(page, sheet, series, variant);
        verdict_cells(page, sheet, analysis_comparison(&report->analysis, series, variant));
    }
}

/* A row for each case and variant. */
static void fill_any_variants(struct page *page, const struct case_set *set,
                              const struct panel *panel, struct sheet *sheet)
{
    const struct report *report = page->report;

    sheet_column(sheet, "variant", COLUMN_KEY | COLUMN_WRAPS);
    sheet_column(sheet, "mean", COLUMN_NUMBER);
    verdict_columns(page, sheet);
    for (size_t i = 0; i < panel->count; i++) {
        const uint32_t series = report->analysis.cases[panel->cases[i]].primary;

        for (size_t row = 0; row <= set->outcomes.count; row++) {
            const uint32_t variant = row ? set->outcomes.items[row - 1].variant : report->baseline;

            if (row && !analysis_trial_set(&report->analysis, series, variant))
                continue;
            sheet_cell(sheet,
                       row && page->ops->brief ? "" : axis_value(report, set, panel->cases[i]));
            sheet_cell(sheet, report_variant(report, variant));
            mean_cell(page, sheet, series, variant);
            verdict_cells(page, sheet, analysis_comparison(&report->analysis, series, variant));
        }
    }
}

static void add_panel(struct page *page, const struct case_set *set, const struct panel *panel)
{
    SCOPED(buf_release) struct buf params = {0};
    struct sheet sheet = {0};

    name_params(&params, &page->report->data->cases.items[panel->cases[0]].params, set->axis);
    page_heading(page, HEADING_PANEL, buf_str(&params));
    sheet_column(&sheet, set->axis ? set->axis : "",
                 COLUMN_KEY | (set->numeric_axis ? COLUMN_NUMBER : COLUMN_WRAPS));
    if (set->axis && set->outcomes.count == 1)
        fill_two_variants(page, set, panel, &sheet);
    else
        fill_any_variants(page, set, panel, &sheet);
    page_sheet(page, &sheet);
}

static void add_case_set_heading(struct page *page, const struct case_set *set)
{
    const struct report *report = page->report;
    const struct metric *metric = set->metric;
    SCOPED(buf_release) struct buf text = {0};

    name_case_set(&text, report, set);
    if (!text_ends(buf_str(&text), name_metric(metric->name)))
        buf_printf(&text, ": %s", name_metric(metric->name));
    if (*metric->unit && !unit_scales(metric->unit) && !text_equal(metric->unit, metric->name))
        buf_printf(&text, " (%s)", metric->unit);
    if (text_equal(metric->name, "time") || text_equal(metric->name, "instructions"))
        buf_printf(&text, " per %s", name_unit_of_work(report, set));
    if (metric->better == BETTER_HIGHER || !text_equal(metric->unit, "s"))
        buf_printf(&text, ", %s is better", metric->better == BETTER_HIGHER ? "higher" : "lower");
    if (report_host_basis(report, set->host) == BASIS_EMULATED)
        buf_puts(&text, name_basis_mark(report, set->host));
    page_heading(page, HEADING_CASE_SET, buf_str(&text));
}

/* Where the primary figures came from. Owns its lists. */
struct sources {
    size_t cases_in_turns, whole_cases;
    struct strlist whole_names;      /* the first of those cases */
    struct strlist metrics_in_turns; /* of the cases that have figures of both kinds */
};

static void sources_release(struct sources *sources)
{
    strlist_release(&sources->whole_names);
    strlist_release(&sources->metrics_in_turns);
}

static void add_source(struct sources *sources, const struct report *report, uint32_t case_index)
{
    const struct case_result *result = &report->analysis.cases[case_index];
    const enum turn_taking primary = report_turns(report, result->primary);
    bool has_whole = false;

    sources->cases_in_turns += primary == TURNS_TAKEN;
    if (primary == TURNS_NOT_TAKEN) {
        sources->whole_cases++;
        name_case_in_list(&sources->whole_names, report, case_index);
    }
    for (size_t i = 0; i < result->series_count; i++)
        has_whole = has_whole || report_turns(report, result->series[i]) == TURNS_NOT_TAKEN;
    for (size_t i = 0; has_whole && i < result->series_count; i++) {
        if (report_turns(report, result->series[i]) == TURNS_TAKEN)
            strlist_intern(&sources->metrics_in_turns,
                           name_metric(report->data->series.items[result->series[i]].metric.name));
    }
}

/* Ends the sentence about the rounds. */
static void describe_turns(struct buf *out, const struct report *report)
{
    const struct dataset *data = report->data;
    const char *slice =
        data->hosts.count == 1 ? strmap_get(&data->hosts.items[0].facts, HOST_FACT_SLICE) : NULL;
    SCOPED(sources_release) struct sources sources = {0};

    for (uint32_t i = 0; i < data->cases.count; i++) {
        if (report->analysis.cases[i].primary_count)
            add_source(&sources, report, i);
    }
    if (sources.cases_in_turns || (slice && !sources.whole_cases)) {
        SCOPED(mem_free) char *whole = name_list(&sources.whole_names, sources.whole_cases, "; ");

        buf_puts(out, ", in turns");
        if (slice && strtod(slice, NULL) > 0) {
            buf_puts(out, " of ");
            format_duration(out, strtod(slice, NULL));
        }
        if (sources.whole_cases)
            buf_printf(out, ", but in whole trials for %s", whole);
    }
    buf_puts(out, ". ");
    if (sources.metrics_in_turns.count) {
        buf_puts(out, "Turns gave ");
        strlist_join(out, &sources.metrics_in_turns, ", ");
        buf_puts(out, "; whole trials gave the other figures. ");
    }
}

/* "30 rounds in turns of 20 ms. " */
static void describe_effort(struct buf *out, const struct report *report)
{
    size_t least = SIZE_MAX, most = 0;
    bool paired = true;

    for (size_t i = 0; i < report->analysis.comparisons.count; i++) {
        const struct comparison *one = &report->analysis.comparisons.items[i];

        if (!one->primary)
            continue;
        least = one->rounds < least ? one->rounds : least;
        most = one->rounds > most ? one->rounds : most;
        paired = paired && one->paired;
    }
    if (least < most)
        buf_printf(out, "%zu to ", least);
    buf_printf(out, paired ? "%zu round%s" : "%zu run%s a side, unpaired", most, plural(most));
    describe_turns(out, report);
}

static bool has_mean_of_workloads(const struct headline *headline)
{
    for (size_t i = 0; i < headline->totals.count; i++) {
        if (headline->totals.items[i].overall.case_sets > 1)
            return true;
    }
    return false;
}

void section_cost_legend(struct page *page)
{
    const struct report *report = page->report;
    const struct analysis *analysis = &report->analysis;
    SCOPED(buf_release) struct buf text = {0};
    bool needs = false, intervals = false, overall = false, probes = false, skewed = false;

    if (analysis->options.criteria.family == 0)
        return;
    for (size_t i = 0; i < analysis->comparisons.count; i++) {
        const struct comparison *one = &analysis->comparisons.items[i];

        skewed = skewed || (one->primary && one->means_mislead);
        needs = needs || (one->primary && one->judgement.rounds_needed);
        intervals = intervals || (one->primary && one->judgement.cost.has_interval);
    }
    for (size_t g = 0; g < analysis->case_sets.count; g++) {
        probes = probes || group_is_probes(analysis, &analysis->case_sets.items[g]);
        for (size_t i = 0; i < analysis->case_sets.items[g].outcomes.count; i++)
            overall = overall || analysis->case_sets.items[g].outcomes.items[i].overall_cases;
    }
    describe_effort(&text, report);
    if (report_primary_afterwards(report))
        buf_puts(&text, "Cost is how much worse the deciding metric is");
    else
        buf_printf(&text, "Cost is the extra %s per unit of work",
                   report->basis == BASIS_INSTRUCTIONS ? "instructions" : "time");
    buf_printf(&text, ", so positive is worse%s.", page->ops->ratios ? "; ratio is 1 + cost" : "");
    if (intervals)
        buf_printf(&text, " Within %g%% is negligible.", report->options.threshold_pct);
    if (intervals && analysis->options.criteria.family > 1)
        buf_puts(&text, " The intervals hold jointly at 95%.");
    if (overall)
        buf_puts(&text, " A cost over several cases is their geometric mean.");
    if (has_mean_of_workloads(&report->headline))
        buf_puts(&text, " An overall cost is the geometric mean of the workloads' costs.");
    if (skewed)
        buf_puts(&text, " Rates are turned over trial by trial, so a slow trial weighs more in a "
                        "cost than in a mean.");
    if (probes)
        buf_puts(&text, " Probes show the worst case.");
    if (needs)
        buf_puts(&text, " \"needs\": the rounds that a new experiment would take for a verdict.");
    page_prose(page, PROSE_SMALL, "%s", buf_str(&text));
}

void section_costs(struct page *page)
{
    const struct analysis *analysis = &page->report->analysis;

    for (size_t g = 0; g < analysis->case_sets.count; g++) {
        const struct case_set *set = &analysis->case_sets.items[g];

        if (set->outcomes.count == 0)
            continue;
        add_case_set_heading(page, set);
        for (size_t i = 0; i < set->panels.count; i++)
            add_panel(page, set, &set->panels.items[i]);
    }
    section_cost_legend(page);
}
