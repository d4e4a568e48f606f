/* GitHub's dialect of Markdown. */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "report/format/formats.h"
#include "report/sections/sections.h"

static bool needs_backslash(const char *text, const char *at)
{
    if (*at == '_') /* within a word it is plain */
        return at == text || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    if (*at == ':' || *at == '.') /* would make a link */
        return text_starts(at, "://") || (at - text >= 3 && strncasecmp(at - 3, "www.", 4) == 0);
    return strchr("\\`*[]|~#$@", *at) != NULL;
}

static void add_escaped(struct buf *out, const char *text)
{
    SCOPED(buf_release) struct buf printable = {0};
    SCOPED(mem_free) char *line = text_one_line(text);

    text_printable(&printable, line, false);
    for (const char *at = buf_str(&printable); *at; at++) {
        if (*at == '<' || *at == '>' || *at == '&') {
            buf_puts(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
            continue;
        }
        if (needs_backslash(buf_str(&printable), at))
            buf_putc(out, '\\');
        buf_putc(out, *at);
    }
}

/* At the start of a block, "- x", "1. x" and blanks have meanings of their own. */
static void add_block_text(struct buf *out, const char *text)
{
    text += strspn(text, " ");
    const size_t digits = strspn(text, "0123456789");

    if (text[digits] && strchr(digits ? ".)" : "-+=", text[digits]) &&
        (!digits || text[digits + 1] == ' ')) {
        buf_printf(out, "%.*s\\", (int)digits, text);
        text += digits;
    }
    add_escaped(out, text);
}

static void gap(struct page *page)
{
    if (page->last != BLOCK_NONE)
        buf_putc(page->out, '\n');
}

static void heading(struct page *page, int level, const char *text)
{
    gap(page);
    buf_printf(page->out, "%.*s ", level + 2, "####");
    add_escaped(page->out, text);
    buf_putc(page->out, '\n');
}

static void prose(struct page *page, enum prose style, const char *text)
{
    if (style != PROSE_ITEM || page->last != BLOCK_PROSE || page->last_prose != PROSE_ITEM)
        gap(page);
    buf_puts(page->out, style == PROSE_ITEM ? "- " : style == PROSE_ALERT ? "> **Note:** " : "");
    add_block_text(page->out, text);
    buf_putc(page->out, '\n');
}

static void add_cell(struct buf *out, const char *text)
{
    buf_puts(out, "| ");
    add_escaped(out, text);
    buf_putc(out, ' ');
}

static void table(struct page *page, const struct sheet *sheet)
{
    gap(page);
    for (size_t c = 0; c < sheet->columns.count; c++)
        add_cell(page->out, sheet->columns.items[c].title);
    buf_puts(page->out, "|\n");
    for (size_t c = 0; c < sheet->columns.count; c++)
        buf_puts(page->out, sheet->columns.items[c].style & COLUMN_NUMBER ? "|---:" : "|---");
    buf_puts(page->out, "|\n");
    for (size_t row = 0; row < sheet_rows(sheet); row++) {
        for (size_t c = 0; c < sheet->columns.count; c++)
            add_cell(page->out, sheet_at(sheet, row, c)->text);
        buf_puts(page->out, "|\n");
        page_drain(page);
    }
}

static void command(struct page *page, const char *shell_line)
{
    SCOPED(buf_release) struct buf fence = {0};

    buf_puts(&fence, "```");
    while (strstr(shell_line, buf_str(&fence)))
        buf_puts(&fence, "```");
    gap(page);
    buf_printf(page->out, "%ssh\n", buf_str(&fence));
    text_printable(page->out, shell_line, true);
    buf_printf(page->out, "\n%s\n", buf_str(&fence));
}

const struct page_ops markdown_ops = {heading, prose, table, command, "\u00b1", .ratios = true};

void markdown_render(struct page *page)
{
    page->ops = &markdown_ops;
    section_answer(page);
    section_limits(page);
    section_shares(page);
    section_bisection(page);
    section_machine(page);
    section_state(page);
    section_side_by_side(page);
    page_heading(page, HEADING_SECTION, "Cost");
    section_costs(page);
    section_uncompared(page);
    section_profiles(page);
    section_why(page);
    section_other_metrics(page);
    section_warnings(page);
    section_repeat(page);
}
