/* The summary alone, cut down until it fits a commit message. Whatever is cut is said to be. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/format/formats.h"
#include "report/format/plain.h"
#include "report/names.h"
#include "report/sections/sections.h"

enum { MOST_LINES = 20 };

/* In the order in which they are given up. */
enum cut { CUT_NOTHING, CUT_CASES, CUT_DETAILS, CUT_WORDS_OF_ALERTS, CUT_COMMAND, CUT_CONTEXT };

struct sentence {
    enum prose style;
    char *text;
};

/* A page that keeps its prose for later. */
struct draft {
    struct page page; /* first, so that the hook finds the rest */
    VEC(struct sentence) sentences;
    size_t answers, leading; /* the second: those of a headline, which sum the others up */
};

static bool is_local_path(const char *word, size_t size)
{
    static const char *const same_everywhere[] = {"//", "/dev/", "/proc/", "/sys/"};

    for (size_t i = 0; i < COUNT_OF(same_everywhere); i++) {
        if (text_starts(word, same_everywhere[i]))
            return false;
    }
    /* One name between slashes is more likely a pattern of awk's or sed's. */
    return size > 2 &&
           (text_starts(word, "~/") || (*word == '/' && memchr(word + 1, '/', size - 2)));
}

/* New: `text` with each absolute path cut down to its last name. */
static char *without_folders(const char *text)
{
    struct buf out = {0};

    while (*text) {
        size_t size = strcspn(text, " \t\n'\"=:,;()<>|&@");

        if (is_local_path(text, size)) {
            const char *name = (const char *)memrchr(text, '/', size - 1) + 1;

            size -= (size_t)(name - text);
            text = name;
        }
        size += text[size] != '\0';
        buf_printf(&out, "%.*s", (int)size, text);
        text += size;
    }
    return buf_take(&out);
}

static void keep(struct page *page, enum prose style, const char *text)
{
    struct draft *draft = (struct draft *)page;

    *VEC_ADD(&draft->sentences) = (struct sentence){style, without_folders(text)};
    draft->answers += style == PROSE_ANSWER;
}

static void skip_heading(struct page *page, int level, const char *text)
{
    (void)page, (void)level, (void)text;
}

static void draft_release(struct draft *draft)
{
    for (size_t i = 0; i < draft->sentences.count; i++)
        free(draft->sentences.items[i].text);
    free(draft->sentences.items);
    page_release(&draft->page);
}

static void list_warnings(struct page *page, bool with_alerts)
{
    const struct notes *notes = &page->report->notes;
    SCOPED(strlist_release) struct strlist codes = {0};

    for (size_t i = 0; i < notes->count; i++) {
        if (note_is_listed(&notes->items[i]) || (with_alerts && note_is_alert(&notes->items[i])))
            strlist_intern(&codes, notes->items[i].code);
    }
    SCOPED(mem_free) char *list = name_list(&codes, 0, ", ");
    if (codes.count)
        page_prose(page, PROSE_ALERT, "The full report warns of: %s.", list);
}

static void write_cut(struct page *page, const struct draft *draft, enum cut cut, size_t answers)
{
    static const enum cut cut_at[] = {[PROSE_PLAIN] = CUT_CONTEXT,
                                      [PROSE_DETAIL] = CUT_DETAILS,
                                      [PROSE_ALERT] = CUT_WORDS_OF_ALERTS,
                                      [PROSE_ITEM] = CUT_CASES,
                                      [PROSE_SMALL] = CUT_CONTEXT};
    const char *command = strmap_get(&page->report->data->facts, FACT_COMMAND);
    size_t seen = 0;
    bool is_cut = command && cut >= CUT_COMMAND;

    for (size_t i = 0; i < draft->sentences.count; i++) {
        const struct sentence *one = &draft->sentences.items[i];

        if (one->style == PROSE_ANSWER ? seen++ < answers : cut < cut_at[one->style])
            page_prose(page, one->style, "%s", one->text);
        else
            is_cut = true;
    }
    list_warnings(page, cut >= CUT_WORDS_OF_ALERTS);
    if (answers < draft->leading)
        page_prose(page, PROSE_ALERT, "The results did not fit: see the full report.");
    else if (answers < draft->answers && (answers > draft->leading || !draft->leading))
        page_prose(page, PROSE_ALERT, "%zu of %zu results did not fit: see the full report.",
                   draft->answers - answers, draft->answers - draft->leading);
    else if (is_cut)
        page_prose(page, PROSE_ALERT, "Shortened to fit: see the full report.");
    if (!command || cut >= CUT_COMMAND)
        return;
    SCOPED(mem_free) char *shown = without_folders(command);
    page_heading(page, HEADING_SECTION,
                 text_equal(shown, command) ? "To repeat it" : "To repeat it, with your own paths");
    page_command(page, shown);
}

static bool fits(const struct draft *draft, enum cut cut, size_t answers)
{
    SCOPED(buf_release) struct buf text = {0};
    SCOPED(page_release) struct page mail = {draft->page.report, &mail_ops, &text};
    size_t lines = 0;

    write_cut(&mail, draft, cut, answers);
    for (size_t i = 0; i < text.size; i++)
        lines += text.data[i] == '\n';
    return lines <= MOST_LINES;
}

void brief_render(struct page *page)
{
    static const struct page_ops keeper = {skip_heading, keep};
    SCOPED(draft_release) struct draft draft = {.page = {page->report, &keeper}};
    enum cut cut = CUT_NOTHING;

    if (page->report->headline.results) {
        section_verdict(&draft.page);
        draft.leading = draft.answers;
        section_context(&draft.page);
        section_breakdown(&draft.page);
    } else {
        section_context(&draft.page);
        section_verdict(&draft.page);
    }
    section_each_case(&draft.page);
    section_top_functions(&draft.page);

    size_t answers = draft.answers < MOST_LINES ? draft.answers : MOST_LINES;
    /* A headline has summed the results up, so they go before anything that qualifies it. */
    if (draft.leading && !fits(&draft, cut, answers)) {
        cut = CUT_CASES;
        while (answers > draft.leading && !fits(&draft, cut, answers))
            answers--;
    }
    while (cut < CUT_CONTEXT && !fits(&draft, cut, answers))
        cut++;
    while (answers > 0 && !fits(&draft, cut, answers))
        answers--;
    write_cut(page, &draft, cut, answers);
}
