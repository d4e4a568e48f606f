/* The first lines of a report with many results. */
#include "base/text.h"
#include "report/names.h"
#include "report/sections/sections.h"

enum { MOST_TOTALS = 3, MOST_UNDECIDED = 3, ROOM_FOR_NAMES = 70 };

/* "ssbd on threads=4", as far as there is more than one of either. */
static void name_result(struct buf *out, const struct report *report, const struct comparison *one,
                        bool with_variant)
{
    const uint32_t case_index = report_series(report, one->variant)->case_index;
    const struct analysis *analysis = &report->analysis;
    const size_t start = out->size;

    if (with_variant || report->data->variants.count > 2)
        buf_puts(out, report_variant(report, one->variant->variant));
    if (report->data->cases.count == 1)
        return;
    buf_puts(out, out->size > start ? " on " : "");
    const size_t before = out->size;
    if (analysis->case_sets.count == 1)
        name_case(out, report, analysis->case_sets.items, case_index);
    if (out->size == before)
        name_case_fully(out, report, case_index);
}

static struct snippet say_measure_of(const struct report *report, const struct comparison *one)
{
    return say_measure(report, report_case(report, one->variant)->host,
                       &report_series(report, one->variant)->metric);
}

static struct snippet say_ceiling(const struct report *report)
{
    const struct comparison *one = report->headline.ceiling;

    return say("%s%s", say_percent(one->judgement.cost.high, one->judgement.decimals).text,
               say_measure_of(report, one).text);
}

static void add_no_worst(struct page *page)
{
    const struct report *report = page->report;
    const struct headline *headline = &report->headline;

    if (headline->ceiling)
        page_prose(page, PROSE_ANSWER,
                   "Worst cost of %zu: at most %s against %s. None is clearly above %g%%.",
                   headline->results, say_ceiling(report).text,
                   report_variant(report, report->baseline), report->options.threshold_pct);
    else
        page_prose(page, PROSE_ANSWER,
                   "Worst cost of %zu: unknown. None is clearly above %g%%, but some are missing "
                   "or have no interval.",
                   headline->results, report->options.threshold_pct);
}

static void add_worst(struct page *page)
{
    const struct report *report = page->report;
    const struct headline *headline = &report->headline;
    const struct comparison *worst = headline->worst;
    const struct metric *metric = &report_series(report, worst->variant)->metric;
    SCOPED(buf_release) struct buf text = {0};

    name_result(&text, report, worst, true);
    explain_verdict(&text, report, metric, &worst->judgement);
    page_prose(page, PROSE_ANSWER, "Worst cost of %zu: %s%s for %s", headline->results,
               say_result(metric, worst).text, say_measure_of(report, worst).text, buf_str(&text));
    buf_truncate(&text, 0);
    /* The interval of a difference holds by itself. */
    if (!worst->judgement.cost.has_interval)
        buf_puts(&text, "no interval allows for that.");
    else
        buf_puts(&text, "its interval allows for that.");
    if (headline->ceiling && headline->ceiling != worst)
        buf_printf(&text, " Another may reach %s.", say_ceiling(report).text);
    page_prose(page, PROSE_DETAIL, "As the highest it may be high by luck; %s", buf_str(&text));
}

void answer_total(struct page *page, enum prose style, const struct total *total)
{
    const struct report *report = page->report;
    const struct overall *overall = &total->overall;
    SCOPED(buf_release) struct buf text = {0};

    buf_puts(&text, "Overall");
    if (report->data->hosts.count > 1)
        buf_printf(&text, " on %s", report->data->hosts.items[total->host].name);
    buf_printf(
        &text, ": %s costs %s%s over ", report_variant(report, total->variant),
        say_cost_and_interval(&overall->judgement).text,
        say_measure(report, total->host, overall->has_one_metric ? overall->metric : NULL).text);
    if (overall->case_sets > 1)
        buf_printf(&text, "%zu workloads", overall->case_sets);
    else
        buf_printf(&text, "%zu cases", overall->cases);
    buf_puts(&text, report->headline.has_probes ? " (not the probes)" : "");
    explain_verdict(&text, report, overall->metric, &overall->judgement);
    page_prose(page, style, "%s", buf_str(&text));
}

size_t headline_totals(const struct report *report)
{
    return report->headline.totals.count < MOST_TOTALS ? report->headline.totals.count
                                                       : MOST_TOTALS;
}

static void add_total(struct page *page, const struct total *total)
{
    const struct overall *overall = &total->overall;
    SCOPED(buf_release) struct buf counts = {0};

    answer_total(page, PROSE_ANSWER, total);
    count_verdicts(&counts, overall->metric, overall->verdicts, VERDICT_COUNT);
    if (overall->verdicts[overall->judgement.verdict] < overall->cases)
        page_prose(page, PROSE_DETAIL, "Case by case: %s.", buf_str(&counts));
}

static void add_overall(struct page *page)
{
    const struct report *report = page->report;
    const struct headline *headline = &report->headline;
    const size_t shown = headline_totals(report);
    SCOPED(buf_release) struct buf counts = {0};

    if (shown == 0) {
        count_verdicts(&counts, report->analysis.case_sets.items->metric, headline->verdicts,
                       VERDICT_COUNT);
        page_prose(page, PROSE_ANSWER, "Overall: %s.", buf_str(&counts));
        if (headline->has_probes)
            page_prose(page, PROSE_DETAIL, "Probes are worst cases, and have no mean.");
        return;
    }
    for (size_t i = 0; i < shown; i++)
        add_total(page, &headline->totals.items[i]);
    if (shown < headline->totals.count)
        page_prose(page, PROSE_DETAIL, "These are the highest %zu of %zu overall costs.", shown,
                   headline->totals.count);
}

/* "9 too noisy, 2 unreplicated" */
static void count_doubts(struct strlist *out, const struct headline *headline)
{
    static const char *const causes[] = {[DOUBT_NONE] = "unreplicated",
                                         [DOUBT_NOISE] = "too noisy",
                                         [DOUBT_RESOLUTION] = "printed too coarsely",
                                         [DOUBT_UNSEEN] = "beyond what a count can see",
                                         [DOUBT_ZERO] = "without a ratio"};
    size_t counts[COUNT_OF(causes)] = {0};

    for (size_t i = 0; i < headline->undecided.count; i++)
        counts[headline->undecided.items[i]->judgement.doubt]++;
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (counts[i] == headline->undecided.count)
            strlist_add(out, causes[i]);
        else if (counts[i])
            strlist_addf(out, "%zu %s", counts[i], causes[i]);
    }
}

static void name_undecided(struct buf *out, const struct report *report)
{
    const struct headline *headline = &report->headline;
    size_t named = 0;

    while (named < headline->undecided.count && named < MOST_UNDECIDED &&
           out->size < ROOM_FOR_NAMES) {
        const struct comparison *one = headline->undecided.items[named];
        const struct judgement *judgement = &one->judgement;

        buf_puts(out, named++ ? "; " : "");
        name_result(out, report, one, false);
        if (judgement->cost.has_interval)
            buf_printf(out, " (up to %s)",
                       say_percent(judgement->cost.high, judgement->decimals).text);
        else if (judgement->cost.defined)
            buf_printf(out, " (%s)", say_cost(judgement).text);
    }
    if (named < headline->undecided.count)
        buf_printf(out, "; and %zu more", headline->undecided.count - named);
}

static void add_undecided(struct page *page)
{
    const struct report *report = page->report;
    const struct headline *headline = &report->headline;
    const size_t missing = report->analysis.gaps.count;
    const struct snippet gaps =
        missing ? say(" %zu more %s missing.", missing, missing == 1 ? "is" : "are")
                : say("%s", "");
    SCOPED(strlist_release) struct strlist causes = {0};
    SCOPED(buf_release) struct buf names = {0};

    if (headline->undecided.count == 0) {
        page_prose(page, PROSE_ANSWER, "Undecided: none of the %zu results.%s", headline->results,
                   gaps.text);
        return;
    }
    count_doubts(&causes, headline);
    SCOPED(mem_free) char *why = name_list(&causes, 0, ", ");
    page_prose(page, PROSE_ANSWER, "Undecided: %zu of %zu results (%s).%s",
               headline->undecided.count, headline->results, why, gaps.text);
    name_undecided(&names, report);
    page_prose(page, PROSE_DETAIL, "The highest: %s.", buf_str(&names));
}

void section_headline(struct page *page)
{
    if (page->report->headline.results == 0)
        return;
    if (page->report->headline.worst)
        add_worst(page);
    else
        add_no_worst(page);
    add_overall(page);
    add_undecided(page);
}
