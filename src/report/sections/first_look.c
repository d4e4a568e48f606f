/* A bare `ktoll run`, on one screen. */
#include "analysis/case_set.h"
#include "base/text.h"
#include "report/names.h"
#include "report/numbers.h"
#include "report/sections/sections.h"

/* "+5.3% [4.1,6.5]*" */
static void matrix_cell(struct sheet *sheet, const struct comparison *comparison)
{
    if (!comparison || !comparison->judgement.cost.defined) {
        sheet_cell(sheet, "-");
        return;
    }
    const struct judgement *judgement = &comparison->judgement;
    const int decimals = judgement->brief_decimals;
    const bool clear = judgement->verdict == VERDICT_SLOWER || judgement->verdict == VERDICT_FASTER;
    struct snippet text =
        say("%c%5s", clear ? '*' : ' ', say_percent(judgement->cost.value, decimals).text);

    if (judgement->cost.has_interval)
        text =
            say("%s [%.*f,%.*f]", text.text, decimals, verdict_round(judgement->cost.low, decimals),
                decimals, verdict_round(judgement->cost.high, decimals));
    sheet_toned_cell(sheet, text.text, clear ? tone_of(judgement) : TONE_PLAIN);
}

static void add_matrix(struct page *page, const struct case_set *set)
{
    const struct report *report = page->report;
    struct sheet sheet = {0};

    sheet_column(&sheet, "probe", COLUMN_KEY);
    sheet_column(&sheet, report_variant(report, report->baseline), COLUMN_NUMBER | COLUMN_OPTIONAL);
    for (size_t i = 0; i < set->outcomes.count; i++) {
        SCOPED(mem_free)
        char *title = text_format(" %s", report_variant(report, set->outcomes.items[i].variant));

        sheet_column(&sheet, title, COLUMN_TEXT);
    }
    for (size_t c = 0; c < set->cases.count; c++) {
        const uint32_t series = report->analysis.cases[set->cases.items[c]].primary;
        const struct trial_set *baseline =
            analysis_trial_set(&report->analysis, series, report->baseline);
        const struct scale scale =
            scale_for(set->metric->unit, baseline ? baseline->stats.mean : 0);
        SCOPED(buf_release) struct buf name = {0};

        name_case(&name, report, set, set->cases.items[c]);
        sheet_cell(&sheet, buf_str(&name));
        sheet_cell(&sheet,
                   baseline ? say("%s %s", say_number(baseline->stats.mean * scale.factor, 3).text,
                                  scale.unit)
                                  .text
                            : "-");
        for (size_t i = 0; i < set->outcomes.count; i++)
            matrix_cell(&sheet, analysis_comparison(&report->analysis, series,
                                                    set->outcomes.items[i].variant));
    }
    page_sheet(page, &sheet);
}

static void add_legend(struct page *page, const struct case_set *set)
{
    const struct report *report = page->report;
    const size_t rounds = set->outcomes.items[0].worst->rounds;
    bool verified = true;

    for (uint32_t v = 0; v < report->data->variants.count; v++)
        verified = verified && report_variant_verified(report, v);
    page_prose(page, PROSE_SMALL,
               "Extra time per operation [joint 95%% interval]; * marks a clear change. %zu "
               "round%s%s.%s",
               rounds, plural(rounds),
               notes_find(&report->notes, NOTE_PRECISION_MISSED)
                   ? "; the precision was missed (see --budget)"
                   : "",
               verified ? " Each switch was verified in the measured process." : "");
}

static void add_next_step(struct page *page, const struct case_set *set)
{
    SCOPED(buf_release) struct buf ids = {0};
    SCOPED(buf_release) struct buf command = {0};

    for (size_t i = 0; i < set->outcomes.count; i++)
        buf_printf(&ids, "%s%s", i ? "," : "",
                   report_variant(page->report, set->outcomes.items[i].variant));
    buf_puts(&command, "ktoll run --toggle ");
    text_shell_quote(&command, buf_str(&ids));
    buf_puts(&command, " -- YOUR-COMMAND");
    page_heading(page, HEADING_SECTION,
                 "Probes show the worst case. To measure your own workload:");
    page_command(page, buf_str(&command));
}

bool section_first_look(struct page *page)
{
    const struct report *report = page->report;
    const struct case_set *set = report->analysis.case_sets.items;
    SCOPED(buf_release) struct buf text = {0};

    if (!strmap_get(&report->data->facts, FACT_FIRST_LOOK) || report_primary_afterwards(report) ||
        report->analysis.case_sets.count != 1 || !group_is_probes(&report->analysis, set) ||
        !set->outcomes.count || !set->axis ||
        report_host_basis(report, set->host) != BASIS_HARDWARE)
        return false;
    const struct host_view *host = &report->hosts[set->host];
    section_verdict(page);
    describe_machine(&text, &host->machine);
    page_prose(page, PROSE_PLAIN, "%s", buf_str(&text));
    buf_truncate(&text, 0);
    describe_mitigations(&text, &host->state);
    if (host->described)
        page_prose(page, PROSE_PLAIN, "Mitigations %s", buf_str(&text));
    add_matrix(page, set);
    add_legend(page, set);
    for (size_t i = 0; i < report->notes.count; i++) {
        const struct note *note = &report->notes.items[i];

        if (note_is_listed(note) && !text_equal(note->code, NOTE_PRECISION_MISSED))
            page_prose(page, PROSE_ITEM, "%s", note->message);
    }
    add_next_step(page, set);
    return true;
}
