/* Tables in fixed-width text. */
#include <stdlib.h>
#include <string.h>

#include "report/format/fold.h"
#include "report/format/plain.h"

enum { GAP = 2, ROOMY = 28, NARROW = 12, LONGEST_METRIC = 16 };

struct fitted_column {
    unsigned style;
    size_t width; /* 0 once it is left out */
    size_t least; /* of its widest cell, or the longest word of its title */
    size_t word;  /* the longest in its title or cells, up to ROOMY */
    bool shown;   /* in the part that is being printed */
};

struct layout {
    struct page *page;
    const struct sheet *sheet;
    struct fitted_column *columns;
    size_t count, room;
};

static size_t escaped_width(const struct page *page, const char *text)
{
    SCOPED(mem_free) char *escaped = plain_escape(page, text);

    return fold_width(escaped);
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t longest_word(const struct page *page, const char *title)
{
    SCOPED(strlist_release) struct strlist words = {0};
    size_t longest = 1;

    strlist_split(&words, title, " ");
    for (size_t i = 0; i < words.count; i++)
        longest = larger(longest, escaped_width(page, words.items[i]));
    return longest < ROOMY ? longest : ROOMY;
}

static void measure(struct layout *layout)
{
    for (size_t c = 0; c < layout->count; c++) {
        const struct sheet_column *from = &layout->sheet->columns.items[c];
        struct fitted_column *column = &layout->columns[c];

        column->style = from->style;
        column->least = longest_word(layout->page, from->title);
        column->word = column->least;
        for (size_t row = 0; row < sheet_rows(layout->sheet); row++) {
            const char *text = sheet_at(layout->sheet, row, c)->text;
            const size_t width = escaped_width(layout->page, text);

            column->least = larger(column->least, width);
            if (column->style & COLUMN_WRAPS && width > larger(column->word, NARROW))
                column->word = larger(column->word, longest_word(layout->page, text));
        }
        column->width = larger(column->least, escaped_width(layout->page, from->title));
    }
}

static size_t total_width(const struct layout *layout)
{
    size_t total = 0;

    for (size_t c = 0; c < layout->count; c++)
        total += layout->columns[c].width ? layout->columns[c].width + GAP : 0;
    return total;
}

/* Takes from the widest of the columns that can give, until the table fits or none can. Words of up
 * to `whole_word` stay in one piece. */
static void squeeze(struct layout *layout, size_t least, size_t whole_word)
{
    for (size_t total = total_width(layout); total > layout->room; total--) {
        struct fitted_column *widest = NULL;

        for (size_t c = 0; c < layout->count; c++) {
            struct fitted_column *column = &layout->columns[c];
            const size_t word = column->word < whole_word ? column->word : whole_word;
            const size_t floor =
                column->style & COLUMN_WRAPS ? larger(least, word) : larger(column->least, NARROW);

            if (column->width > floor && (!widest || column->width > widest->width))
                widest = column;
        }
        if (!widest)
            return;
        widest->width--;
    }
}

static void fit(struct layout *layout)
{
    measure(layout);
    for (size_t c = 0; c < layout->count; c++) {
        if (layout->columns[c].width > layout->room - GAP)
            layout->columns[c].width = layout->room - GAP;
    }
    squeeze(layout, ROOMY, ROOMY);
    for (size_t c = layout->count; c-- > 0 && total_width(layout) > layout->room;) {
        if (layout->columns[c].style & COLUMN_OPTIONAL)
            layout->columns[c].width = 0;
    }
    squeeze(layout, NARROW, ROOMY);
    squeeze(layout, NARROW, LONGEST_METRIC);
}

static void add_line(const struct layout *layout, const struct strlist *texts, size_t line,
                     const struct sheet_cell *cells)
{
    size_t owed = PLAIN_INDENT; /* blanks, written only if something follows them */

    for (size_t c = 0; c < layout->count; c++) {
        const struct fitted_column *column = &layout->columns[c];
        const char *text = line < texts[c].count ? texts[c].items[line] : "";
        const size_t width = fold_width(text);
        const size_t spare = column->width > width ? column->width - width : 0;
        const size_t before = column->style & COLUMN_NUMBER ? spare : 0;

        if (!column->shown)
            continue;
        owed += before;
        if (*text) {
            memset(buf_reserve(layout->page->out, owed), ' ', owed);
            buf_truncate(layout->page->out, layout->page->out->size + owed);
            plain_toned(layout->page, text, cells ? cells[c].tone : TONE_PLAIN);
            owed = 0;
        }
        owed += spare - before + GAP;
    }
    buf_putc(layout->page->out, '\n');
}

/* Without `cells`, the titles. */
static void add_row(const struct layout *layout, const struct sheet_cell *cells)
{
    SCOPED(mem_free) struct strlist *texts = mem_new(layout->count, sizeof *texts);
    size_t height = 0;

    for (size_t c = 0; c < layout->count; c++) {
        if (!layout->columns[c].shown)
            continue;
        SCOPED(mem_free)
        char *escaped = plain_escape(layout->page,
                                     cells ? cells[c].text : layout->sheet->columns.items[c].title);
        fold_lines(escaped, layout->columns[c].width, &texts[c]);
        height = larger(height, texts[c].count);
    }
    for (size_t line = 0; line < height; line++)
        add_line(layout, texts, line, cells);
    for (size_t c = 0; c < layout->count; c++)
        strlist_release(&texts[c]);
    page_drain(layout->page);
}

/* Shows the keys, and from `first` on as many other columns as fit. Gives the next one. */
static size_t choose_part(struct layout *layout, size_t first)
{
    size_t used = 0, taken = 0, c;

    for (c = 0; c < layout->count; c++) {
        struct fitted_column *column = &layout->columns[c];

        column->shown = column->width && column->style & COLUMN_KEY;
        used += column->shown ? column->width + GAP : 0;
    }
    for (c = first; c < layout->count; c++) {
        struct fitted_column *column = &layout->columns[c];

        if (column->shown || !column->width)
            continue;
        if (used + column->width + GAP > layout->room) {
            if (taken)
                break;
            column->width = layout->room > used + GAP + NARROW ? layout->room - used - GAP : NARROW;
        }
        column->shown = true;
        used += column->width + GAP;
        taken++;
    }
    return c;
}

void plain_sheet(struct page *page, const struct sheet *sheet)
{
    SCOPED(mem_free) struct fitted_column *columns = mem_new(sheet->columns.count, sizeof *columns);
    struct layout layout = {page, sheet, columns, sheet->columns.count,
                            plain_columns(page) - PLAIN_INDENT + GAP};

    fit(&layout);
    for (size_t first = 0; first < layout.count; page->last = BLOCK_SHEET) {
        first = choose_part(&layout, first);
        plain_gap(page);
        if (sheet_has_titles(sheet))
            add_row(&layout, NULL);
        for (size_t row = 0; row < sheet_rows(sheet); row++)
            add_row(&layout, sheet_at(sheet, row, 0));
    }
}
