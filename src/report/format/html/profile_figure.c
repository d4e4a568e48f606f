#include "report/format/html/figures.h"
#include "report/format/html/ranges.h"

static void add_bar(struct ranges *ranges, const struct profile_row *row, enum range_mark mark,
                    struct scale scale)
{
    const struct estimate *change = &row->difference;
    struct estimate at = *change;
    const enum tone tone = !at.has_interval ? TONE_PLAIN
                           : at.low > 0     ? TONE_BAD
                           : at.high < 0    ? TONE_GOOD
                                            : TONE_PLAIN;

    scale = scale_showing_sign(scale, change);
    at.value *= scale.factor;
    at.low *= scale.factor;
    at.high *= scale.factor;
    ranges_add(ranges, row->name,
               (struct range){mark, tone, at, say_change(change, scale),
                              say_change_interval(change, scale)});
}

void figure_profile(struct page *page, const struct profile *profile, size_t functions,
                    const struct scale *scale, const char *measure)
{
    struct ranges ranges = {.unit = scale->unit};

    add_bar(&ranges, &profile->user, MARK_OPEN_BAR, *scale);
    add_bar(&ranges, &profile->kernel, MARK_OPEN_BAR, *scale);
    for (size_t i = 0; i < functions; i++)
        add_bar(&ranges, &profile->functions.items[i], MARK_BAR, *scale);
    ranges_draw(page, &ranges, say("The change in %s, with 95%% intervals.", measure).text);
}
