/* The charts of values: along a sweep, and in run order. Positions are percentages, so that a chart
 * fits any width while its text and markers keep their size. */
#include <math.h>
#include <stdlib.h>

#include "report/format/html/axis.h"
#include "report/format/html/figures.h"
#include "report/format/html/markup.h"
#include "report/names.h"
#include "report/sections/sections.h"

enum { MOST_PLOTS = 48, MOST_POINTS = 300 };

/* The least distance between two labels, in percent of the width. */
#define LABEL_ROOM 10.0

struct plot {
    struct page *page;
    const struct case_set *set;
    struct axis x, y;
    struct scale scale; /* of y */
};

static double y_of(const struct plot *plot, double value)
{
    return 100 - axis_place(&plot->y, value * plot->scale.factor);
}

/* The baseline always has the first marker. */
static unsigned marker_of(const struct report *report, uint32_t variant)
{
    if (variant == report->baseline)
        return 0;
    return 1 + (variant - (variant > report->baseline)) % (HTML_MARKER_COUNT - 1);
}

static void add_point(const struct plot *plot, uint32_t variant, double x, double value)
{
    buf_printf(plot->page->out, "<use href=\"#m%u\" x=\"%.2f%%\" y=\"%.2f%%\"/>",
               marker_of(plot->page->report, variant), axis_place(&plot->x, x), y_of(plot, value));
}

static void open_variant(struct page *page, uint32_t variant)
{
    buf_printf(page->out, "<g class=\"ink v%u\">", marker_of(page->report, variant));
}

/* Brings the case set's heading and its legend, and opens the grid of its plots. */
static void open_plots(struct page *page, const struct case_set *set, bool lines)
{
    const struct report *report = page->report;

    heading_for_case_set(page, set);
    page_begin_block(page);
    buf_puts(page->out, "<p class=\"legend\">");
    for (uint32_t v = 0; v < report->data->variants.count; v++) {
        if (!report->hosts[set->host].variants[v].ran)
            continue;
        buf_puts(page->out, "<span><svg aria-hidden=\"true\">");
        open_variant(page, v);
        buf_printf(page->out, "%s<use href=\"#m%u\" x=\"15\" y=\"6\"/></g></svg>",
                   lines ? "<path class=\"line\" d=\"M0 6h30\"/>" : "", marker_of(report, v));
        html_text(page->out, report_variant(report, v));
        buf_puts(page->out, "</span>");
    }
    buf_puts(page->out, "</p>\n<div class=\"plots\">\n");
}

static void open_plot(const struct plot *plot, const char *what, const char *x_title)
{
    struct buf *out = plot->page->out;
    SCOPED(buf_release) struct buf caption = {0};
    double labelled = -LABEL_ROOM;

    buf_puts(&caption, name_metric(plot->set->metric->name));
    if (*plot->scale.unit)
        buf_printf(&caption, " (%s)", plot->scale.unit);
    buf_printf(&caption, "%s%s", *what ? ": " : "", what);
    buf_puts(out, "<figure>");
    html_element(out, "figcaption", NULL, buf_str(&caption));
    buf_puts(out, "<div class=\"plot\"><svg role=\"img\" aria-label=\"");
    html_text(out, buf_str(&caption));
    buf_puts(out, "\">");
    for (size_t i = 0; i < plot->y.tick_count; i++) {
        const double y = 100 - axis_place(&plot->y, plot->y.ticks[i]);

        buf_printf(out,
                   "<line class=\"grid\" x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>"
                   "<text x=\"-10\" y=\"%.2f%%\" dy=\"4\" text-anchor=\"end\">%s</text>",
                   y, y, y, axis_label(&plot->y, i).text);
    }
    for (size_t i = 0; i < plot->x.tick_count; i++) {
        const double x = axis_place(&plot->x, plot->x.ticks[i]);

        if (x - labelled < LABEL_ROOM)
            continue;
        buf_printf(out, "<text x=\"%.2f%%\" y=\"100%%\" dy=\"18\" text-anchor=\"middle\">%g</text>",
                   x, plot->x.ticks[i]);
        labelled = x;
    }
    buf_puts(out, "<text x=\"50%\" y=\"100%\" dy=\"35\" text-anchor=\"middle\">");
    html_text(out, x_title);
    buf_puts(out, "</text>");
}

static void close_plot(const struct plot *plot)
{
    buf_puts(plot->page->out, "</svg></div></figure>\n");
    page_drain(plot->page);
}

/* Sets the y axis to hold the trials of those cases, and zero if asked. Gives the most trials that
 * one variant has in one of them. */
static size_t fit_values(struct plot *plot, const uint32_t *cases, size_t count, bool from_zero)
{
    const struct analysis *analysis = &plot->page->report->analysis;
    double low = from_zero ? 0 : INFINITY, high = from_zero ? 0 : -INFINITY;
    size_t most = 0;

    for (size_t c = 0; c < count; c++) {
        const size_t *starts = analysis->trial_sets.starts + analysis->cases[cases[c]].primary;

        for (size_t i = starts[0]; i < starts[1]; i++) {
            const struct summary *stats = &analysis->trial_sets.items[i].stats;

            low = fmin(low, stats->min);
            high = fmax(high, stats->max);
            most = stats->n > most ? stats->n : most;
        }
    }
    plot->scale = scale_for(plot->set->metric->unit, high);
    plot->y = axis_linear(low * plot->scale.factor, high * plot->scale.factor);
    return most;
}

static double position_of(const struct plot *plot, uint32_t case_index)
{
    const struct strmap *params = &plot->page->report->data->cases.items[case_index].params;

    return strtod(strmap_get(params, plot->set->axis), NULL);
}

static void add_curve(const struct plot *plot, const struct panel *panel, uint32_t variant)
{
    const struct analysis *analysis = &plot->page->report->analysis;
    struct buf *out = plot->page->out;
    SCOPED(buf_release) struct buf path = {0};

    open_variant(plot->page, variant);
    for (size_t i = 0; i < panel->count; i++) {
        const struct trial_set *trial_set =
            analysis_trial_set(analysis, analysis->cases[panel->cases[i]].primary, variant);
        const double position = position_of(plot, panel->cases[i]);
        const double x = axis_place(&plot->x, position);

        if (!trial_set)
            continue;
        buf_printf(&path, "%c%.2f %.2f", path.size ? 'L' : 'M', x,
                   y_of(plot, trial_set->stats.mean));
        if (trial_set->stats.n > 1)
            buf_printf(out, "<line x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>", x, x,
                       y_of(plot, trial_set->stats.min), y_of(plot, trial_set->stats.max));
        add_point(plot, variant, position, trial_set->stats.mean);
    }
    if (path.size)
        buf_printf(out,
                   "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\">"
                   "<path class=\"line\" d=\"%s\"/></svg>",
                   buf_str(&path));
    buf_puts(out, "</g>");
}

static void add_sweep(struct plot *plot, const struct panel *panel)
{
    const struct report *report = plot->page->report;
    const double first = position_of(plot, panel->cases[0]);
    const double last = position_of(plot, panel->cases[panel->count - 1]);
    const size_t stride = (panel->count + AXIS_MOST_TICKS - 1) / AXIS_MOST_TICKS;
    SCOPED(buf_release) struct buf what = {0};

    plot->x =
        (struct axis){first, last > first ? last : first + 1, first > 0 && last >= 16 * first};
    for (size_t i = 0; i < panel->count; i += stride)
        plot->x.ticks[plot->x.tick_count++] = position_of(plot, panel->cases[i]);
    fit_values(plot, panel->cases, panel->count, true);
    name_params(&what, &report->data->cases.items[panel->cases[0]].params, plot->set->axis);
    open_plot(plot, buf_str(&what),
              say("%s%s", plot->set->axis, plot->x.logarithmic ? " (logarithmic)" : "").text);
    for (uint32_t v = 0; v < report->data->variants.count; v++)
        add_curve(plot, panel, v);
    close_plot(plot);
}

void figure_sweeps(struct page *page)
{
    const struct analysis *analysis = &page->report->analysis;
    size_t drawn = 0;

    page_heading(page, HEADING_SECTION, "Along the sweep");
    for (size_t g = 0; g < analysis->case_sets.count; g++) {
        struct plot plot = {page, &analysis->case_sets.items[g]};
        const size_t before = drawn;

        for (size_t p = 0;
             plot.set->numeric_axis && p < plot.set->panels.count && drawn < MOST_PLOTS; p++) {
            if (plot.set->panels.items[p].count < 2)
                continue;
            if (drawn++ == before)
                open_plots(page, plot.set, true);
            add_sweep(&plot, &plot.set->panels.items[p]);
        }
        if (drawn > before)
            buf_puts(page->out, "</div>\n");
    }
    if (drawn)
        page_prose(page, PROSE_SMALL, "Means; an upright line spans a case's trials.%s",
                   drawn == MOST_PLOTS ? " Only the first sweeps are drawn." : "");
}

static const struct sample *trial_of(const struct plot *plot, const struct trial_set *trial_set,
                                     size_t i)
{
    return &plot->page->report->data->samples.items[trial_set->samples[i]];
}

static double moment_of(const struct plot *plot, const struct trial_set *trial_set, size_t i)
{
    return trial_set->means.rounds[0] ? trial_of(plot, trial_set, i)->round : (double)i + 1;
}

/* Of too many trials, each stretch shows its highest and lowest, so that no stall is lost. */
static void add_trials(const struct plot *plot, const struct trial_set *trial_set)
{
    const size_t count = trial_set->stats.n;
    const size_t stretch = count <= MOST_POINTS ? 1 : (2 * count + MOST_POINTS - 1) / MOST_POINTS;

    open_variant(plot->page, trial_set->variant);
    for (size_t first = 0; first < count; first += stretch) {
        size_t low = first, high = first;

        for (size_t i = first; i < first + stretch && i < count; i++) {
            const double value = trial_of(plot, trial_set, i)->value;

            low = value < trial_of(plot, trial_set, low)->value ? i : low;
            high = value > trial_of(plot, trial_set, high)->value ? i : high;
        }
        add_point(plot, trial_set->variant, moment_of(plot, trial_set, low),
                  trial_of(plot, trial_set, low)->value);
        if (high != low)
            add_point(plot, trial_set->variant, moment_of(plot, trial_set, high),
                      trial_of(plot, trial_set, high)->value);
    }
    buf_puts(plot->page->out, "</g>");
}

static void add_samples(struct plot *plot, uint32_t case_index)
{
    const struct report *report = plot->page->report;
    const struct trial_sets *trial_sets = &report->analysis.trial_sets;
    const size_t *starts = trial_sets->starts + report->analysis.cases[case_index].primary;
    SCOPED(buf_release) struct buf what = {0};
    bool numbered = true;
    double last = 1;

    for (size_t i = starts[0]; i < starts[1]; i++) {
        last = fmax(last, moment_of(plot, &trial_sets->items[i], trial_sets->items[i].stats.n - 1));
        numbered = numbered && trial_sets->items[i].means.rounds[0];
    }
    plot->x = (struct axis){0.5, last + 0.5, .ticks = {1}, .tick_count = 1};
    const struct axis rounded = axis_linear(0, fmax(last, 4));
    for (size_t i = 0; i < rounded.tick_count; i++) {
        if (rounded.ticks[i] > 1 && rounded.ticks[i] <= last)
            plot->x.ticks[plot->x.tick_count++] = rounded.ticks[i];
    }
    name_case(&what, report, plot->set, case_index);
    open_plot(plot, buf_str(&what),
              !numbered              ? "each variant's runs, as they were read"
              : report->data->paired ? "round"
                                     : "each variant's own rounds");
    for (size_t i = starts[0]; i < starts[1]; i++)
        add_trials(plot, &trial_sets->items[i]);
    close_plot(plot);
}

void figure_samples(struct page *page)
{
    const struct analysis *analysis = &page->report->analysis;
    size_t drawn = 0, most_trials = 0;

    page_heading(page, HEADING_SECTION,
                 page->report->data->paired ? "Samples in run order" : "Samples");
    for (size_t g = 0; g < analysis->case_sets.count; g++) {
        struct plot plot = {page, &analysis->case_sets.items[g]};
        const size_t before = drawn;

        for (size_t c = 0; c < plot.set->cases.count && drawn < MOST_PLOTS; c++) {
            const size_t trials = fit_values(&plot, &plot.set->cases.items[c], 1, false);

            if (trials < 2)
                continue;
            most_trials = trials > most_trials ? trials : most_trials;
            if (drawn++ == before)
                open_plots(page, plot.set, false);
            add_samples(&plot, plot.set->cases.items[c]);
        }
        if (drawn > before)
            buf_puts(page->out, "</div>\n");
    }
    if (drawn)
        page_prose(page, PROSE_SMALL, "%s An axis need not start at zero.%s",
                   most_trials > MOST_POINTS ? "The highest and lowest of each stretch of trials."
                                             : "A mark for each trial.",
                   drawn == MOST_PLOTS ? " Only the first cases are drawn." : "");
}
