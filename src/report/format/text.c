#include "report/format/formats.h"
#include "report/format/plain.h"
#include "report/sections/sections.h"

void text_render(struct page *page)
{
    page->ops = &terminal_ops;
    if (section_first_look(page))
        return;
    section_answer(page);
    section_limits(page);
    section_shares(page);
    section_bisection(page);
    section_side_by_side(page);
    page_heading(page, HEADING_SECTION, "Cost");
    section_costs(page);
    section_uncompared(page);
    section_profiles(page);
    section_why(page);
    section_other_metrics(page);
    section_state(page);
    section_machine(page);
    section_warnings(page);
}
