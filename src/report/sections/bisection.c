/* The answer of `ktoll bisect`, and the steps to it. */
#include <string.h>

#include "report/names.h"
#include "report/sections/sections.h"

void section_culprit(struct page *page)
{
    const struct bisection *found = page->report->options.bisection;
    SCOPED(strlist_release) struct strlist ids = {0};

    if (!found)
        return;
    for (size_t i = 0; i < found->candidates.count && i < MOST_NAMED; i++)
        strlist_addf(&ids, "%.12s", found->candidates.items[i]);
    SCOPED(mem_free) char *list = name_list(&ids, found->candidates.count, ", ");
    if (found->is_confirmed)
        page_prose(page, PROSE_ANSWER, "The first bad commit is %.12s (\"%s\").", found->commit,
                   found->subject);
    else if (found->commit)
        page_prose(page, PROSE_ANSWER,
                   "The cost passes the limit at %.12s (\"%s\"), but against its own parent that "
                   "commit is not shown to cost so much. Several commits may add up, or a step was "
                   "misled by noise.",
                   found->commit, found->subject);
    else if (ids.count)
        page_prose(page, PROSE_ANSWER, "Commits were skipped, so the first bad one is any of: %s.",
                   list);
    else
        page_prose(page, PROSE_ANSWER,
                   "There is nothing to bisect: the bad commit is not shown to fail the gate.");
}

void section_bisection(struct page *page)
{
    const struct bisection *found = page->report->options.bisection;
    struct sheet sheet = {0};

    if (!found)
        return;
    page_heading(page, HEADING_SECTION, "Steps, against the good commit");
    sheet_column(&sheet, "commit", COLUMN_KEY);
    sheet_column(&sheet, "result", COLUMN_TEXT);
    sheet_column(&sheet, "cost", COLUMN_WRAPS);
    sheet_column(&sheet, "subject", COLUMN_WRAPS);
    for (size_t i = 0; i < found->steps.count; i++) {
        const struct bisect_step *step = &found->steps.items[i];

        sheet_cell(&sheet, say("%.12s", step->commit).text);
        sheet_cell(&sheet, step_result_name(step->result));
        sheet_cell(&sheet, say_cost_and_interval(&step->judgement).text);
        sheet_cell(&sheet, step->subject);
    }
    page_sheet(page, &sheet);
    for (size_t i = 0; i < found->steps.count; i++) {
        const struct bisect_step *step = &found->steps.items[i];

        if (step->reason)
            page_prose(page, PROSE_SMALL, "%.12s: %.*s", step->commit,
                       (int)strcspn(step->reason, "\n"), step->reason);
    }
}
