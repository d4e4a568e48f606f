/* One self-contained page: no script, and nothing to fetch. */
#include <string.h>

#include "report/format/formats.h"
#include "report/format/html/figures.h"
#include "report/format/html/markup.h"
#include "report/names.h"
#include "report/sections/sections.h"

enum { LONG_TEXT = 28 };

static void heading(struct page *page, int level, const char *text)
{
    static const char *const tags[HEADING_LEVELS] = {"h2", "h3", "h4"};

    html_element(page->out, tags[level], NULL, text);
    buf_putc(page->out, '\n');
}

static void prose(struct page *page, enum prose style, const char *text)
{
    static const char *const classes[] = {[PROSE_ANSWER] = "answer",
                                          [PROSE_DETAIL] = "detail",
                                          [PROSE_ALERT] = "alert",
                                          [PROSE_SMALL] = "small"};
    static const char list_end[] = "</ul>\n";
    struct buf *out = page->out;

    if (style == PROSE_ITEM) {
        const size_t size = sizeof list_end - 1;

        /* Carries on the list before it, unless that has gone to the file. */
        if (out->size >= size && strcmp(out->data + out->size - size, list_end) == 0)
            buf_truncate(out, out->size - size);
        else
            buf_puts(out, "<ul>");
        html_element(out, "li", NULL, text);
        buf_puts(out, list_end);
        return;
    }
    html_element(out, page->last == BLOCK_NONE ? "h1" : "p", classes[style], text);
    buf_putc(out, '\n');
}

static void add_cell(struct buf *out, const char *tag, unsigned style, const char *text,
                     enum tone tone)
{
    const bool is_long = strlen(text) > LONG_TEXT && !(style & COLUMN_NUMBER);
    const char *layout = style & COLUMN_NUMBER ? "number" : is_long ? "long" : "";
    const char *colour = html_tone_class(tone);
    SCOPED(buf_release) struct buf classes = {0};

    buf_printf(&classes, "%s%s%s", layout, *layout && colour ? " " : "", colour ? colour : "");
    if (style & COLUMN_OPTIONAL)
        buf_puts(&classes, " optional");
    html_element(out, tag, classes.size ? buf_str(&classes) : NULL, text);
}

static void table(struct page *page, const struct sheet *sheet)
{
    const struct sheet_column *columns = sheet->columns.items;

    buf_puts(page->out, "<div class=\"scroll\"><table>\n");
    if (sheet_has_titles(sheet)) {
        buf_puts(page->out, "<thead><tr>");
        for (size_t c = 0; c < sheet->columns.count; c++)
            add_cell(page->out, "th", columns[c].style, columns[c].title, TONE_PLAIN);
        buf_puts(page->out, "</tr></thead>\n");
    }
    for (size_t row = 0; row < sheet_rows(sheet); row++) {
        buf_puts(page->out, "<tr>");
        for (size_t c = 0; c < sheet->columns.count; c++) {
            const struct sheet_cell *cell = sheet_at(sheet, row, c);

            add_cell(page->out, "td", columns[c].style, cell->text, cell->tone);
        }
        buf_puts(page->out, "</tr>\n");
        page_drain(page);
    }
    buf_puts(page->out, "</table></div>\n");
}

static void command(struct page *page, const char *shell_line)
{
    html_element(page->out, "pre", NULL, shell_line);
    buf_putc(page->out, '\n');
}

static void add_head(struct page *page)
{
    const struct report *report = page->report;
    SCOPED(buf_release) struct buf title = {0};

    buf_puts(&title, "ktoll: ");
    strlist_join(&title, &report->data->variants, ", ");
    if (report->basis == BASIS_EMULATED || report->basis == BASIS_INSTRUCTIONS)
        buf_printf(&title, " (%s)", basis_name(report->basis));
    buf_puts(page->out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                        "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                        "<meta http-equiv=\"Content-Security-Policy\""
                        " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
    html_element(page->out, "title", NULL, buf_str(&title));
    buf_printf(page->out, "\n<style>\n%s</style>\n</head>\n<body>\n<main>\n", html_style);
}

void html_render(struct page *page)
{
    static const struct page_ops ops = {heading,
                                        prose,
                                        table,
                                        command,
                                        "\u00b1",
                                        .ratios = true,
                                        .split_figure = figure_split,
                                        .share_figure = figure_shares,
                                        .profile_figure = figure_profile};

    page->ops = &ops;
    add_head(page);
    section_answer(page);
    section_limits(page);
    section_shares(page);
    section_bisection(page);
    page_heading(page, HEADING_SECTION, "Cost");
    figure_costs(page);
    section_warnings(page);
    section_side_by_side(page);
    figure_sweeps(page);
    figure_samples(page);
    section_profiles(page);
    section_why(page);
    section_state(page);
    page_heading(page, HEADING_SECTION, "The figures");
    section_costs(page);
    section_uncompared(page);
    section_other_metrics(page);
    section_machine(page);
    section_repeat(page);
    buf_printf(page->out, "</main>\n%s</body>\n</html>\n", html_markers);
}
