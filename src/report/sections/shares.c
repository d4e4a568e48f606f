/* "Which mitigation costs what": the shares with their bars, and what each saving gives up. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/names.h"
#include "report/numbers.h"
#include "report/sections/sections.h"

enum { LONGEST_BAR = 20 };

static double size_of(const struct judgement *figure)
{
    return figure->cost.defined ? fabs(figure->cost.value) : 0;
}

/* Never below the threshold, so that noise around zero does not fill the width. */
static double full_bar_pct(const struct report *report, const struct case_shares *one)
{
    double most = fmax(size_of(&one->total), size_of(&one->interaction));

    for (size_t i = 0; i < one->shares->count; i++)
        most = fmax(most, fmax(size_of(&one->figures[i].alone), size_of(&one->figures[i].removed)));
    return fmax(most, report->options.threshold_pct);
}

/* Solid only where the interval excludes zero. */
static struct snippet say_bar(const struct judgement *figure, double full_pct)
{
    struct snippet bar = {{0}};
    const int mark = figure->direction > 0 ? '#' : figure->direction < 0 ? '-' : '.';

    if (full_pct > 0)
        memset(bar.text, mark, (size_t)lround(LONGEST_BAR * size_of(figure) / full_pct));
    return bar;
}

static void figure_row(const struct page *page, struct sheet *sheet, const char *name,
                       const char *kind, const struct judgement *figure, double full_pct)
{
    sheet_cell(sheet, name);
    sheet_cell(sheet, kind);
    if (figure->cost.defined) {
        sheet_toned_cell(sheet, say_cost(figure).text, tone_of(figure));
        sheet_cell(sheet, say_interval(figure).text);
        sheet_toned_cell(sheet, page->ops->share_figure ? "" : say_bar(figure, full_pct).text,
                         tone_of(figure));
    } else {
        sheet_cell(sheet, "-");
        sheet_cell(sheet, "not measured");
    }
    sheet_end_row(sheet);
}

static void add_case(struct page *page, const struct case_shares *one)
{
    const double full_pct = full_bar_pct(page->report, one);
    struct sheet sheet = {0};

    if (page->ops->share_figure)
        page->ops->share_figure(page, one);
    sheet_column(&sheet, "share", COLUMN_KEY | COLUMN_WRAPS);
    sheet_column(&sheet, "", COLUMN_KEY);
    sheet_column(&sheet, "cost", COLUMN_NUMBER);
    sheet_column(&sheet, "95% interval", COLUMN_TEXT);
    sheet_column(&sheet, "", COLUMN_OPTIONAL);
    figure_row(page, &sheet, "total", "", &one->total, full_pct);
    for (size_t i = 0; i < one->shares->count; i++) {
        figure_row(page, &sheet, one->shares->items[i].name, "alone", &one->figures[i].alone,
                   full_pct);
        figure_row(page, &sheet, "", "removed", &one->figures[i].removed, full_pct);
    }
    if (one->shares->count > 1)
        figure_row(page, &sheet, "interaction", "", &one->interaction, full_pct);
    page_sheet(page, &sheet);
}

/* The cases that get no table of their own: a row each, with the shares alone. */
static void add_overview(struct page *page, const struct case_set *set)
{
    const struct shares *all = &page->report->shares;
    const struct host_shares *shares = &all->hosts.items[set->host];
    struct sheet sheet = {0};

    sheet_column(&sheet, "each alone", COLUMN_KEY | COLUMN_WRAPS);
    sheet_column(&sheet, "total", COLUMN_NUMBER);
    for (size_t i = 0; i < shares->count; i++)
        sheet_column(&sheet, shares->items[i].name, COLUMN_NUMBER);
    sheet_column(&sheet, "interaction", COLUMN_NUMBER);
    for (size_t c = 0; c < set->cases.count; c++) {
        const struct case_shares *one = shares_of_case(all, set->cases.items[c]);
        SCOPED(buf_release) struct buf name = {0};

        if (!one)
            continue;
        name_case(&name, page->report, set, one->case_index);
        sheet_cell(&sheet, buf_str(&name));
        for (size_t i = 0; i < shares->count + 2; i++) {
            const struct judgement *figure = i == 0               ? &one->total
                                             : i <= shares->count ? &one->figures[i - 1].alone
                                                                  : &one->interaction;

            if (!figure->cost.defined)
                sheet_cell(&sheet, "");
            else
                sheet_toned_cell(
                    &sheet, say(figure->direction ? "%s " : "(%s)", say_cost(figure).text).text,
                    tone_of(figure));
        }
    }
    if (sheet_rows(&sheet) == 0) {
        sheet_release(&sheet);
        return;
    }
    page_sheet(page, &sheet);
    page_prose(page, PROSE_SMALL, "A figure in brackets cannot be told from zero.");
}

static void add_case_set(struct page *page, const struct case_set *set)
{
    const bool is_long = page->ops->brief && set->cases.count > 2;

    heading_for_case_set(page, set);
    if (set->cases.count > 2)
        add_overview(page, set);
    for (size_t c = 0; c < set->cases.count; c++) {
        const struct case_shares *one = shares_of_case(&page->report->shares, set->cases.items[c]);
        SCOPED(buf_release) struct buf name = {0};

        if (!one || !shows_details(page, set, one->case_index))
            continue;
        if (set->cases.count > 1)
            name_case(&name, page->report, set, one->case_index);
        buf_puts(&name, is_long ? " (--format markdown has every case)" : "");
        page_heading(page, HEADING_PANEL, buf_str(&name));
        add_case(page, one);
    }
}

static void describe_loss(struct buf *out, const struct share_view *share)
{
    for (size_t i = 0; i < share->gives_up.count; i++) {
        const struct mitigation *row = catalogue_find(share->gives_up.items[i]);

        buf_puts(out, i ? "; " : "");
        if (share->gives_up.count > 1 || !row)
            buf_printf(out, "%s%s", share->gives_up.items[i], row ? ": " : "");
        buf_puts(out, row ? row->protects : "");
    }
}

static void add_losses(struct page *page, uint32_t host)
{
    const struct dataset *data = page->report->data;
    const struct host_shares *shares = &page->report->shares.hosts.items[host];

    for (size_t i = 0; i < shares->count; i++) {
        const struct share_view *share = &shares->items[i];
        SCOPED(buf_release) struct buf text = {0};

        if (data->hosts.count > 1)
            buf_printf(&text, "%s: ", data->hosts.items[host].name);
        buf_printf(&text, "The saving on %s gives up protection against ", share->name);
        describe_loss(&text, share);
        if (share->switches.count) {
            buf_puts(&text, ". Switch: ");
            strlist_join(&text, &share->switches, ", ");
        }
        page_prose(page, PROSE_ITEM, "%s.%s", buf_str(&text),
                   share->unseen ? " A count of instructions misses much of its cost." : "");
    }
}

void section_shares(struct page *page)
{
    const struct report *report = page->report;

    if (report->shares.cases.count == 0)
        return;
    page_heading(page, HEADING_SECTION, "Which mitigation costs what");
    for (size_t g = 0; g < report->analysis.case_sets.count; g++)
        add_case_set(page, &report->analysis.case_sets.items[g]);
    page_heading(page, HEADING_CASE_SET, NULL);
    page_prose(page, PROSE_SMALL,
               "All in percent of all-off. Alone: what it adds with the others off. Removed: what "
               "is saved without it while the others stay on. Interaction: the total less every "
               "share alone; below zero, their costs overlap. The intervals of those last two hold "
               "one by one, not jointly.");
    for (uint32_t host = 0; host < report->shares.hosts.count; host++)
        add_losses(page, host);
}
