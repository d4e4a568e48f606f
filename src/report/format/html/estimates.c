/* The charts of intervals. */
#include <math.h>

#include "analysis/why.h"
#include "base/text.h"
#include "report/format/html/figures.h"
#include "report/format/html/ranges.h"
#include "report/names.h"

/* More rows would help nobody; the tables have them all. */
enum { MOST_COST_ROWS = 400, MOST_SPLIT_ROWS = 48 };

static void add_cost(struct ranges *ranges, const char *label, const struct case_set *set,
                     const struct judgement *judgement, bool overall)
{
    const bool decided = tone_of(judgement) != TONE_DOUBT;

    ranges_add(ranges, label,
               (struct range){overall   ? MARK_DIAMOND
                              : decided ? MARK_DOT
                                        : MARK_RING,
                              tone_of(judgement), judgement->cost, say_cost(judgement),
                              say_interval(judgement), name_verdict(set->metric, judgement)});
}

static void add_heading(struct ranges *ranges, struct buf *text)
{
    if (text->size)
        ranges_add(ranges, buf_str(text), (struct range){MARK_HEADING});
    buf_truncate(text, 0);
}

static void add_panel(const struct report *report, const struct case_set *set,
                      const struct panel *panel, uint32_t variant, struct ranges *ranges)
{
    SCOPED(buf_release) struct buf heading = {0};

    if (set->panels.count > 1 && set->axis)
        name_params(&heading, &report->data->cases.items[panel->cases[0]].params, set->axis);
    for (size_t i = 0; i < panel->count && ranges->count < MOST_COST_ROWS; i++) {
        const struct comparison *one = analysis_comparison(
            &report->analysis, report->analysis.cases[panel->cases[i]].primary, variant);
        const struct strmap *params = &report->data->cases.items[panel->cases[i]].params;
        SCOPED(buf_release) struct buf label = {0};

        if (!one || !one->judgement.cost.defined)
            continue;
        if (set->cases.count == 1)
            buf_puts(&label, report_variant(report, variant));
        else if (set->panels.count > 1 && set->axis)
            buf_printf(&label, "%s=%s", set->axis, strmap_get(params, set->axis));
        else
            name_case(&label, report, set, panel->cases[i]);
        add_heading(ranges, &heading);
        add_cost(ranges, buf_str(&label), set, &one->judgement, false);
    }
}

static void add_case_set(const struct report *report, const struct case_set *set,
                         struct ranges *ranges)
{
    SCOPED(buf_release) struct buf heading = {0};

    for (size_t i = 0; i < set->outcomes.count && ranges->count < MOST_COST_ROWS; i++) {
        const struct outcome *outcome = &set->outcomes.items[i];

        if (set->cases.count > 1)
            buf_printf(&heading, "%s on ", report_variant(report, outcome->variant));
        if (set->cases.count > 1 || i == 0) {
            name_case_set(&heading, report, set);
            buf_puts(&heading, name_basis_mark(report, set->host));
        }
        if (outcome->worst->judgement.cost.defined)
            add_heading(ranges, &heading);
        buf_truncate(&heading, 0);
        if (outcome->overall_cases)
            add_cost(ranges, "overall", set, &outcome->overall, true);
        for (size_t p = 0; p < set->panels.count; p++)
            add_panel(report, set, &set->panels.items[p], outcome->variant, ranges);
    }
}

void figure_costs(struct page *page)
{
    const struct report *report = page->report;
    struct ranges ranges = {.costs = true, .band = report->options.threshold_pct};

    for (size_t g = 0; g < report->analysis.case_sets.count; g++)
        add_case_set(report, &report->analysis.case_sets.items[g], &ranges);
    SCOPED(mem_free)
    char *caption = text_format(
        "Cost against %s, with its 95%% interval; to the right is worse. The shaded band is "
        "negligible, and a hollow mark has no verdict.%s",
        report_variant(report, report->baseline),
        ranges.count >= MOST_COST_ROWS ? " Only the first cases are drawn." : "");
    ranges_draw(page, &ranges, caption);
}

static void add_change(struct ranges *ranges, const char *label, enum range_mark mark,
                       const struct estimate *change, struct scale scale)
{
    ranges_add(ranges, label,
               (struct range){mark, change->low > 0 ? TONE_BAD : TONE_PLAIN, *change,
                              say_change(change, scale), say_change_interval(change, scale)});
}

static void add_split(const struct report *report, const struct case_set *set, uint32_t case_index,
                      uint32_t variant, struct ranges *ranges)
{
    SCOPED(buf_release) struct buf heading = {0};
    struct cpu_breakdown split;

    buf_printf(&heading, "%s%s", report_variant(report, variant), set->cases.count > 1 ? ", " : "");
    name_case(&heading, report, set, case_index);
    for (size_t a = 0; a < CPU_ACCOUNT_COUNT; a++) {
        const char *owner = cpu_accounts[a].owner;

        if (!why_split(&report->analysis, case_index, variant, &cpu_accounts[a], &split))
            continue;
        const struct scale scale = scale_for_split(&split);
        add_heading(ranges, &heading);
        add_change(ranges, say("%s user", owner).text, MARK_BAR, &split.user->difference, scale);
        add_change(ranges, say("%s system", owner).text, MARK_OPEN_BAR, &split.sys->difference,
                   scale);
    }
}

void figure_split(struct page *page, const struct case_set *set)
{
    struct ranges ranges = {0};
    double largest = 0;

    for (size_t c = 0; c < set->cases.count; c++) {
        for (size_t i = 0; i < set->outcomes.count && ranges.count < MOST_SPLIT_ROWS; i++)
            add_split(page->report, set, set->cases.items[c], set->outcomes.items[i].variant,
                      &ranges);
    }
    for (size_t i = 0; i < ranges.count; i++)
        largest = fmax(largest,
                       fabs(ranges.items[i].at.value) + estimate_half_width(&ranges.items[i].at));
    const struct scale scale = scale_for("s", largest);
    for (size_t i = 0; i < ranges.count; i++) {
        ranges.items[i].at.value *= scale.factor;
        ranges.items[i].at.low *= scale.factor;
        ranges.items[i].at.high *= scale.factor;
    }
    ranges.unit = scale.unit;
    ranges_draw(page, &ranges,
                say("Change in CPU time per %s, with its 95%% interval.%s",
                    name_unit_of_work(page->report, set),
                    ranges.count >= MOST_SPLIT_ROWS ? " Only the first cases are drawn." : "")
                    .text);
}
