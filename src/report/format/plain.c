#include "report/format/plain.h"

#include <string.h>

#include "base/text.h"
#include "report/format/fold.h"
#include "report/model.h"

enum { TERMINAL_COLUMNS = 80, MAIL_COLUMNS = 75, COMMIT_COLUMNS = 72 };

#define BOLD "1"
#define YELLOW "33"

size_t plain_columns(const struct page *page)
{
    if (page->ops != &mail_ops)
        return TERMINAL_COLUMNS;
    return page->report->options.is_brief ? COMMIT_COLUMNS : MAIL_COLUMNS;
}

static char *escape(const struct page *page, const char *text, bool keep_lines)
{
    SCOPED(buf_release) struct buf printable = {0};
    struct buf ascii = {0};

    text_printable(&printable, text, keep_lines);
    if (page->ops != &mail_ops)
        return buf_take(&printable);
    for (const char *at = buf_str(&printable); *at; at++) {
        if (*at & 0x80)
            buf_printf(&ascii, "\\x%02x", (unsigned char)*at);
        else
            buf_putc(&ascii, *at);
    }
    return buf_take(&ascii);
}

char *plain_escape(const struct page *page, const char *text)
{
    SCOPED(mem_free) char *line = text_one_line(text);

    return escape(page, line, false);
}

static void styled(struct page *page, const char *text, const char *style)
{
    if (style && *text && page->ops == &terminal_ops && page->report->options.colour)
        buf_printf(page->out, "\033[%sm%s\033[0m", style, text);
    else
        buf_puts(page->out, text);
}

void plain_toned(struct page *page, const char *text, enum tone tone)
{
    static const char *const styles[] = {
        [TONE_PLAIN] = NULL, [TONE_BAD] = "31", [TONE_GOOD] = "32", [TONE_DOUBT] = YELLOW};

    styled(page, text, styles[tone]);
}

void plain_gap(struct page *page)
{
    if (page->last != BLOCK_NONE && page->last != BLOCK_HEADING)
        buf_putc(page->out, '\n');
}

static void add_folded(struct page *page, const char *first, const char *rest, const char *text,
                       const char *style)
{
    SCOPED(mem_free) char *escaped = plain_escape(page, text);
    SCOPED(strlist_release) struct strlist lines = {0};

    fold_lines(escaped, plain_columns(page) - strlen(rest), &lines);
    for (size_t i = 0; i < lines.count; i++) {
        buf_puts(page->out, i ? rest : first);
        styled(page, lines.items[i], style);
        buf_putc(page->out, '\n');
    }
}

static void heading(struct page *page, int level, const char *text)
{
    const char *indent = level == HEADING_SECTION ? "" : "  ";

    plain_gap(page);
    add_folded(page, indent, indent, text, level == HEADING_PANEL ? NULL : BOLD);
}

static void prose(struct page *page, enum prose style, const char *text)
{
    const enum prose before = page->last_prose == PROSE_DETAIL ? PROSE_ANSWER : page->last_prose;
    const bool continues = page->last == BLOCK_PROSE && (style == before || style == PROSE_DETAIL);

    if (!continues && (style != PROSE_SMALL || page->last != BLOCK_SHEET))
        plain_gap(page);
    if (style == PROSE_ANSWER)
        add_folded(page, "", "  ", text, BOLD);
    else if (style == PROSE_ALERT)
        add_folded(page, "! ", "  ", text, YELLOW);
    else if (style == PROSE_ITEM)
        add_folded(page, "  - ", "    ", text, NULL);
    else
        add_folded(page, "  ", "  ", text, style == PROSE_SMALL ? "2" : NULL);
}

static void command(struct page *page, const char *shell_line)
{
    SCOPED(mem_free) char *escaped = escape(page, shell_line, true);
    SCOPED(strlist_release) struct strlist lines = {0};

    fold_command(escaped, PLAIN_INDENT, plain_columns(page), &lines);
    for (size_t i = 0; i < lines.count; i++)
        buf_printf(page->out, "%s\n", lines.items[i]);
}

const struct page_ops terminal_ops = {heading, prose, plain_sheet, command, "+/-", .brief = true};
const struct page_ops mail_ops = {heading, prose, plain_sheet, command, "+/-", .brief = true};
