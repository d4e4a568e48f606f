/* The answer in words, and what qualifies it. */
#include <inttypes.h>

#include "analysis/case_set.h"
#include "base/text.h"
#include "report/names.h"
#include "report/numbers.h"
#include "report/sections/sections.h"

static void explain_doubt(struct buf *out, const struct judgement *judgement)
{
    if (judgement->doubt == DOUBT_UNSEEN)
        buf_puts(out, ", because a count cannot see what it costs in the hardware");
    else if (judgement->doubt == DOUBT_RESOLUTION)
        buf_puts(out, ", because the source's figures are too coarse");
    else if (judgement->doubt == DOUBT_ZERO)
        buf_puts(out, ", because a zero leaves no ratio");
    else if (judgement->rounds_needed)
        buf_printf(out, "; a new experiment would need about %" PRIu64 " rounds",
                   judgement->rounds_needed);
}

void explain_verdict(struct buf *out, const struct report *report, const struct metric *metric,
                     const struct judgement *judgement)
{
    const char *baseline = report_variant(report, report->baseline);
    const char *direction = name_direction(metric, judgement->direction);

    switch (judgement->verdict) {
    case VERDICT_UNREPLICATED:
        buf_printf(out, " against %s: unreplicated, so it may be noise", baseline);
        break;
    case VERDICT_NEGLIGIBLE:
        buf_printf(out, ": negligible, within %g%% of %s", report->options.threshold_pct, baseline);
        if (judgement->direction)
            buf_printf(out, ", though slightly %s", direction);
        break;
    case VERDICT_INCONCLUSIVE:
        buf_printf(out, " against %s: inconclusive", baseline);
        explain_doubt(out, judgement);
        break;
    default:
        buf_printf(out, ": %s than %s", direction, baseline);
    }
    buf_putc(out, '.');
}

struct snippet say_result(const struct metric *metric, const struct comparison *comparison)
{
    const struct estimate *change = &comparison->difference;
    const struct scale scale = scale_for_changes(metric->unit, &change, 1);

    if (comparison->judgement.cost.defined)
        return say_cost_and_interval(&comparison->judgement);
    if (!change->has_interval)
        return say_change(change, scale);
    return say("%s (%s)", say_change(change, scale).text, say_change_interval(change, scale).text);
}

struct snippet say_measure(const struct report *report, uint32_t host, const struct metric *metric)
{
    const enum basis basis = report_host_basis(report, host);
    const char *emulated = basis == BASIS_EMULATED ? " under emulation" : "";

    if (metric && text_equal(metric->name, report_primary_afterwards(report)))
        return say(" in %.80s%s", name_metric(metric->name), emulated);
    return say("%s", basis == BASIS_INSTRUCTIONS ? " in instructions" : emulated);
}

static struct snippet in_what(const struct report *report, const struct case_set *set)
{
    return say_measure(report, set->host, set->metric);
}

static void answer_one_case(struct buf *out, const struct report *report,
                            const struct case_set *set, const struct comparison *comparison)
{
    const bool has_cost = comparison->judgement.cost.defined;

    if (has_cost)
        buf_puts(out, " costs ");
    else
        buf_printf(out, " changes %s by ", name_metric(set->metric->name));
    buf_printf(out, "%s%s", say_result(set->metric, comparison).text,
               say_measure(report, set->host, has_cost ? set->metric : NULL).text);
    if (set->cases.count > 1) {
        buf_puts(out, " with ");
        name_case(out, report, set, report_series(report, comparison->variant)->case_index);
    }
    explain_verdict(out, report, set->metric, &comparison->judgement);
}

static void cite_case(struct buf *out, const struct report *report, const struct case_set *set,
                      const struct comparison *comparison)
{
    name_case(out, report, set, report_series(report, comparison->variant)->case_index);
    buf_printf(out, ": %s", say_result(set->metric, comparison).text);
}

void count_verdicts(struct buf *out, const struct metric *metric, const size_t *verdicts,
                    enum verdict except)
{
    static const enum verdict order[] = {VERDICT_SLOWER, VERDICT_FASTER, VERDICT_NEGLIGIBLE,
                                         VERDICT_INCONCLUSIVE, VERDICT_UNREPLICATED};
    const size_t start = out->size;

    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const struct judgement kind = {.verdict = order[i], .direction = (i == 0) - (i == 1)};

        if (verdicts[order[i]] && order[i] != except)
            buf_printf(out, "%s%zu %s", out->size > start ? ", " : "", verdicts[order[i]],
                       name_verdict(metric, &kind));
    }
}

static void answer_sweep(struct buf *out, const struct report *report, const struct case_set *set,
                         const struct outcome *outcome)
{
    buf_printf(out, " costs %s%s over %zu cases", say_cost_and_interval(&outcome->overall).text,
               in_what(report, set).text, outcome->overall_cases);
    explain_verdict(out, report, set->metric, &outcome->overall);
}

static void detail_sweep(struct buf *out, const struct report *report, const struct case_set *set,
                         const struct outcome *outcome)
{
    if (outcome->verdicts[outcome->overall.verdict] < outcome->compared) {
        buf_puts(out, "Case by case: ");
        count_verdicts(out, set->metric, outcome->verdicts, VERDICT_COUNT);
        buf_putc(out, '.');
    }
    /* The highest of costs that intervals show to be noise is not worth naming. */
    if (outcome->worst->judgement.verdict != VERDICT_SLOWER &&
        outcome->worst->judgement.verdict != VERDICT_UNREPLICATED)
        return;
    buf_puts(out, out->size ? " " : "");
    buf_printf(out, "The highest %scost is with ",
               outcome->verdicts[VERDICT_SLOWER] ? "clear " : "");
    cite_case(out, report, set, outcome->worst);
    buf_putc(out, '.');
}

/* For cases whose mean would stand for nothing. */
static void answer_by_count(struct buf *out, const struct report *report,
                            const struct case_set *set, const struct outcome *outcome)
{
    const char *cases = group_is_probes(&report->analysis, set) ? "probes" : "cases";
    const size_t slower = outcome->verdicts[VERDICT_SLOWER];

    if (slower) {
        buf_printf(out, " costs%s on %zu of %zu %s, most on ", in_what(report, set).text, slower,
                   outcome->compared, cases);
        cite_case(out, report, set, outcome->worst);
    } else {
        const bool judged =
            outcome->verdicts[VERDICT_NEGLIGIBLE] || outcome->verdicts[VERDICT_FASTER];

        buf_printf(out, " %s%s on %zu %s: ", judged ? "shows no clear cost" : "gets no verdict",
                   in_what(report, set).text, outcome->compared, cases);
        count_verdicts(out, set->metric, outcome->verdicts, VERDICT_SLOWER);
    }
    buf_putc(out, '.');
}

static void lead_with_case_set(struct buf *out, const struct report *report,
                               const struct case_set *set)
{
    const struct dataset *data = report->data;

    if (report->analysis.case_sets.count > data->hosts.count) {
        name_case_set(out, report, set);
        /* A table's rows may be rates and times, and have no other name to tell them apart. */
        if (text_equal(set->metric->name, "value"))
            buf_printf(out, " (%s is better)",
                       set->metric->better == BETTER_HIGHER ? "higher" : "lower");
        buf_puts(out, ": ");
    } else if (data->hosts.count > 1) {
        buf_printf(out, "%s: ", data->hosts.items[set->host].name);
    }
}

static void answer_case_set(struct page *page, enum prose style, const struct case_set *set)
{
    const struct report *report = page->report;

    for (size_t i = 0; i < set->outcomes.count; i++) {
        const struct outcome *outcome = &set->outcomes.items[i];
        SCOPED(buf_release) struct buf text = {0}, detail = {0};

        if (shares_speak_for(report, outcome->variant))
            continue;
        lead_with_case_set(&text, report, set);
        buf_puts(&text, report_variant(report, outcome->variant));
        if (outcome->compared == 1)
            answer_one_case(&text, report, set, outcome->worst);
        else if (outcome->overall_cases)
            answer_sweep(&text, report, set, outcome);
        else
            answer_by_count(&text, report, set, outcome);
        if (outcome->overall_cases)
            detail_sweep(&detail, report, set, outcome);
        if (style == PROSE_ITEM && detail.size)
            buf_printf(&text, " %s", buf_str(&detail));
        page_prose(page, style, "%s", buf_str(&text));
        if (style != PROSE_ITEM)
            page_prose(page, PROSE_DETAIL, "%s", buf_str(&detail));
    }
}

bool note_is_alert(const struct note *note)
{
    static const char *const codes[] = {
        NOTE_EMULATED,          NOTE_INSTRUCTIONS,       NOTE_UNSEEN,
        NOTE_UNFINISHED,        NOTE_UNVERIFIED,         NOTE_ORDER_UNKNOWN,
        NOTE_DIRECTION_ASSUMED, NOTE_BASELINE_ASSUMED,   NOTE_SAME_CODE,
        NOTE_ONE_LAYOUT,        NOTE_PRIMARY_AFTERWARDS, NOTE_PRIMARY_LACKING};

    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (text_equal(note->code, codes[i]))
            return true;
    }
    return note_bars_gate(note);
}

static void add_alerts(struct page *page)
{
    const struct notes *notes = &page->report->notes;

    for (size_t i = 0; i < notes->count; i++) {
        if (note_is_alert(&notes->items[i]))
            page_prose(page, PROSE_ALERT, "%s", notes->items[i].message);
    }
}

void section_verdict(struct page *page)
{
    const struct report *report = page->report;
    const struct analysis *analysis = &report->analysis;

    section_culprit(page);
    section_headline(page);
    for (size_t i = 0; !report->headline.results && i < analysis->case_sets.count; i++)
        answer_case_set(page, PROSE_ANSWER, &analysis->case_sets.items[i]);
    if (analysis->trial_sets.count == 0)
        page_prose(page, PROSE_ANSWER, "There is no result yet: no round is complete.");
    else if (report->data->variants.count == 1)
        page_prose(page, PROSE_ANSWER,
                   "Only %s was measured, so there is no cost. To set it against another result, "
                   "use `ktoll compare`.",
                   report_variant(report, 0));
    else if (analysis->options.criteria.family == 0)
        page_prose(page, PROSE_ANSWER, "No primary metric is there on both sides.");
    if (report->gate_reason)
        page_prose(page, PROSE_ANSWER, "%s", report->gate_reason);
    add_alerts(page);
}

static size_t count_answers(const struct report *report, const struct case_set *set)
{
    size_t count = 0;

    for (size_t i = 0; i < set->outcomes.count; i++)
        count += !shares_speak_for(report, set->outcomes.items[i].variant);
    return count;
}

void section_breakdown(struct page *page)
{
    const struct report *report = page->report;
    const struct headline *headline = &report->headline;
    const struct case_set *sets = report->analysis.case_sets.items;
    const size_t count = report->analysis.case_sets.count;
    /* A summary has no tables to give them instead. */
    const enum prose style = report->options.is_brief ? PROSE_ANSWER : PROSE_ITEM;

    if (headline->results == 0 || (count == 1 && count_answers(report, sets) == 1))
        return;
    if (count == 1 && report->options.is_brief &&
        headline_totals(report) == count_answers(report, sets))
        return;
    page_heading(page, HEADING_SECTION, "In detail");
    for (size_t i = headline_totals(report); i < headline->totals.count; i++) {
        if (headline->totals.items[i].overall.case_sets > 1)
            answer_total(page, style, &headline->totals.items[i]);
    }
    for (size_t i = 0; i < count; i++)
        answer_case_set(page, style, &sets[i]);
}

void section_answer(struct page *page)
{
    section_verdict(page);
    section_breakdown(page);
}

bool note_is_listed(const struct note *note)
{
    return !note_is_alert(note) && !text_equal(note->code, NOTE_NO_COUNTERS) &&
           !text_equal(note->code, NOTE_ARRANGEMENT);
}

void section_warnings(struct page *page)
{
    const struct notes *notes = &page->report->notes;

    page_heading(page, HEADING_SECTION, "Warnings and notes");
    for (size_t i = 0; i < notes->count; i++) {
        if (note_is_listed(&notes->items[i]))
            page_prose(page, PROSE_ITEM, "%s", notes->items[i].message);
    }
}

void section_repeat(struct page *page)
{
    const struct strmap *facts = &page->report->data->facts;
    const char *command = strmap_get(facts, FACT_COMMAND);
    const char *version = strmap_get(facts, FACT_VERSION);
    const char *started = strmap_get(facts, FACT_STARTED), *seed = strmap_get(facts, FACT_SEED);

    page_heading(page, HEADING_SECTION, "To repeat it");
    if (command)
        page_command(page, command);
    if (command && version && started && seed && !page->ops->brief)
        page_prose(page, PROSE_SMALL, "Run by ktoll %s at %s, with seed %s.", version, started,
                   seed);
}
