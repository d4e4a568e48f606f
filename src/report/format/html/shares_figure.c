#include "base/text.h"
#include "report/format/html/figures.h"
#include "report/format/html/ranges.h"
#include "report/names.h"

static void add_bar(struct ranges *ranges, const char *name, const char *kind,
                    const struct judgement *figure, enum range_mark mark)
{
    SCOPED(mem_free) char *label = text_format("%s%s", name, kind);

    if (figure->cost.defined)
        ranges_add(ranges, label,
                   (struct range){mark, tone_of(figure), figure->cost, say_cost(figure),
                                  say_interval(figure)});
}

void figure_shares(struct page *page, const struct case_shares *one)
{
    struct ranges ranges = {.unit = "%"};

    add_bar(&ranges, "total", "", &one->total, MARK_BAR);
    for (size_t i = 0; i < one->shares->count; i++) {
        const char *name = one->shares->items[i].name;

        add_bar(&ranges, name, " alone", &one->figures[i].alone, MARK_BAR);
        add_bar(&ranges, name, " removed", &one->figures[i].removed, MARK_OPEN_BAR);
    }
    add_bar(&ranges, "interaction", "", &one->interaction, MARK_DIAMOND);
    ranges_draw(page, &ranges, "Shares of the cost, in percent of all-off, with 95% intervals.");
}
