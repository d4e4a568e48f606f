#include "report/format/html/ranges.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "report/format/html/axis.h"
#include "report/format/html/markup.h"

/* Beyond this quotient of the largest and the smallest ratio, small costs would vanish. */
#define LINEAR_REACH 3.0

void ranges_add(struct ranges *ranges, const char *label, struct range range)
{
    range.label = text_copy(label);
    *VEC_ADD(ranges) = range;
}

static struct axis axis_for(const struct ranges *ranges)
{
    double low = -ranges->band, high = ranges->band;

    for (size_t i = 0; i < ranges->count; i++) {
        const struct estimate *at = &ranges->items[i].at;

        low = fmin(low, at->has_interval ? at->low : at->value);
        high = fmax(high, at->has_interval ? at->high : at->value);
    }
    if (ranges->costs && 100 + high > LINEAR_REACH * (100 + low))
        return axis_of_ratios(1 + low / 100, 1 + high / 100);
    return axis_linear(low, high);
}

static double place(const struct axis *axis, double value)
{
    return axis_place(axis, axis->logarithmic ? 1 + value / 100 : value);
}

static void add_rule(struct buf *out, const char *css_class, double x)
{
    buf_printf(out, "<line class=\"%s\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>", css_class, x,
               x);
}

static void add_mark(struct buf *out, const struct axis *axis, const struct range *range)
{
    const double x = place(axis, range->at.value), zero = place(axis, 0);

    if (range->mark == MARK_BAR || range->mark == MARK_OPEN_BAR)
        buf_printf(
            out, "<rect class=\"bar%s\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"20%%\" height=\"60%%\"/>",
            range->mark == MARK_BAR ? "" : " open", fmin(x, zero), fabs(x - zero));
    if (range->at.has_interval)
        buf_printf(out,
                   "<line class=\"reach\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"50%%\" y2=\"50%%\"/>",
                   place(axis, range->at.low), place(axis, range->at.high));
    if (range->mark == MARK_DIAMOND)
        buf_printf(out, "<use%s href=\"#diamond\" x=\"%.2f%%\" y=\"50%%\"/>",
                   range->tone == TONE_DOUBT ? " class=\"hollow\"" : "", x);
    else if (range->mark == MARK_DOT || range->mark == MARK_RING)
        buf_printf(out, "<circle%s cx=\"%.2f%%\" cy=\"50%%\" r=\"4\"/>",
                   range->mark == MARK_RING ? " class=\"hollow\"" : "", x);
}

static void add_row(struct buf *out, const struct ranges *ranges, const struct axis *axis,
                    const struct range *range)
{
    const char *tone = html_tone_class(range->tone);
    const double left = place(axis, -ranges->band);

    buf_puts(out, "<div class=\"range\">");
    html_element(out, "span", NULL, range->label);
    buf_puts(out, "<svg aria-hidden=\"true\">");
    if (ranges->band > 0)
        buf_printf(out, "<rect class=\"band\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\"/>",
                   left, place(axis, ranges->band) - left);
    for (size_t i = 0; i < axis->tick_count; i++)
        add_rule(out, "grid", axis_place(axis, axis->ticks[i]));
    add_rule(out, "zero", place(axis, 0));
    buf_printf(out, "<g class=\"ink %s\">", tone ? tone : "");
    add_mark(out, axis, range);
    buf_puts(out, "</g></svg><span>");
    html_element(out, "b", NULL, range->figure.text);
    if (*range->interval.text) {
        buf_putc(out, ' ');
        html_element(out, "span", "small", say("(%s)", range->interval.text).text);
    }
    if (range->remark) {
        buf_putc(out, ' ');
        html_element(out, "span", tone, range->remark);
    }
    buf_puts(out, "</span></div>\n");
}

static void add_ticks(struct buf *out, const struct ranges *ranges, const struct axis *axis)
{
    buf_puts(out, "<div class=\"range\"><span></span><svg aria-hidden=\"true\">");
    for (size_t i = 0; i < axis->tick_count; i++) {
        const double tick = axis->logarithmic ? 100 * (axis->ticks[i] - 1) : axis->ticks[i];
        struct snippet label = say_percent(tick, axis->decimals);

        if (!ranges->costs)
            label = say("%s %s", axis_label(axis, i).text,
                        ranges->unit && i + 1 == axis->tick_count ? ranges->unit : "");
        buf_printf(out, "<text x=\"%.2f%%\" y=\"15\" text-anchor=\"middle\">",
                   axis_place(axis, axis->ticks[i]));
        html_text(out, label.text);
        buf_puts(out, "</text>");
    }
    buf_puts(out, "</svg><span></span></div>\n");
}

void ranges_draw(struct page *page, struct ranges *ranges, const char *caption)
{
    if (ranges->count == 0)
        return;
    const struct axis axis = axis_for(ranges);

    page_begin_block(page);
    buf_puts(page->out, "<figure class=\"ranges\">\n");
    for (size_t i = 0; i < ranges->count; i++) {
        if (ranges->items[i].mark == MARK_HEADING)
            html_element(page->out, "p", NULL, ranges->items[i].label);
        else
            add_row(page->out, ranges, &axis, &ranges->items[i]);
        free(ranges->items[i].label);
        page_drain(page);
    }
    add_ticks(page->out, ranges, &axis);
    buf_puts(page->out, "<figcaption>");
    html_text(page->out, caption);
    buf_printf(page->out, "%s</figcaption></figure>\n",
               axis.logarithmic ? " The axis is logarithmic." : "");
    page->last = BLOCK_SHEET;
    free(ranges->items);
    *ranges = (struct ranges){0};
}
