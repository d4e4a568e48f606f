/* Hosts next to each other: a row for each case and variant, a column for each host. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/names.h"
#include "report/numbers.h"
#include "report/sections/sections.h"

struct entry {
    char *label;
    uint32_t variant, host;
    size_t place; /* at first its own; then that of the first entry of its row */
    const struct metric *metric;
    const struct judgement *judgement;
};

struct entries {
    VEC_FIELDS(struct entry);
};

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_rows(const struct entry *a, const struct entry *b)
{
    int order = strcmp(a->label, b->label);

    if (order == 0)
        order = strcmp(a->metric->name, b->metric->name);
    return order ? order : compare_sizes(a->variant, b->variant);
}

static int by_row(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    const int order = compare_rows(a, b);

    return order ? order : compare_sizes(a->place, b->place);
}

static int by_place(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;

    return a->place != b->place ? compare_sizes(a->place, b->place)
                                : compare_sizes(a->host, b->host);
}

/* Takes over `label`. */
static void add_entry(struct entries *entries, const struct case_set *set, uint32_t variant,
                      struct buf *label, const struct judgement *judgement)
{
    const struct entry entry = {buf_take(label), variant,     set->host,
                                entries->count,  set->metric, judgement};

    *VEC_ADD(entries) = entry;
}

static void collect(const struct report *report, const struct case_set *set,
                    struct entries *entries)
{
    const struct analysis *analysis = &report->analysis;
    const struct data_case *first = &report->data->cases.items[set->cases.items[0]];
    const char *work = name_work(first);

    for (size_t c = 0; c < set->cases.count; c++) {
        const struct case_result *result = &analysis->cases[set->cases.items[c]];
        const struct strmap *params = &report->data->cases.items[set->cases.items[c]].params;

        for (size_t i = 0; i < result->primary_count; i++) {
            const struct comparison *one =
                &analysis->comparisons.items[result->first_comparison + i];
            struct buf label = {0};

            buf_printf(&label, "%s%s", work, *work && params->count ? " " : "");
            name_params(&label, params, NULL);
            add_entry(entries, set, one->variant->variant, &label, &one->judgement);
        }
    }
}

/* True if some row has more than one host. */
static bool form_rows(struct entries *entries)
{
    bool shared = false;

    if (entries->count == 0)
        return false;
    qsort(entries->items, entries->count, sizeof *entries->items, by_row);
    for (size_t i = 1; i < entries->count; i++) {
        if (compare_rows(&entries->items[i], &entries->items[i - 1]) == 0) {
            entries->items[i].place = entries->items[i - 1].place;
            shared = true;
        }
    }
    qsort(entries->items, entries->count, sizeof *entries->items, by_place);
    return shared;
}

static void fill(const struct report *report, const struct entries *entries, struct sheet *sheet)
{
    const struct dataset *data = report->data;

    sheet_column(sheet, "case", COLUMN_KEY | COLUMN_WRAPS);
    sheet_column(sheet, "variant", COLUMN_KEY | COLUMN_WRAPS);
    for (uint32_t host = 0; host < data->hosts.count; host++) {
        SCOPED(mem_free)
        char *title =
            text_format("%s%s", data->hosts.items[host].name, name_basis_mark(report, host));

        sheet_column(sheet, title, COLUMN_TEXT);
    }
    for (size_t i = 0; i < entries->count;) {
        const struct entry *row = &entries->items[i];

        sheet_cell(sheet, row->label);
        sheet_cell(sheet, report_variant(report, row->variant));
        for (uint32_t host = 0; host < data->hosts.count; host++) {
            const struct entry *entry = i < entries->count ? &entries->items[i] : NULL;

            if (entry && entry->place == row->place && entry->host == host)
                sheet_toned_cell(sheet, say_cost_and_interval(entry->judgement).text,
                                 tone_of(entry->judgement));
            else
                sheet_cell(sheet, "");
            while (i < entries->count && entries->items[i].place == row->place &&
                   entries->items[i].host == host)
                i++;
        }
    }
}

void section_side_by_side(struct page *page)
{
    const struct report *report = page->report;
    struct entries entries = {0};
    struct sheet sheet = {0};

    for (size_t g = 0; report->data->hosts.count > 1 && g < report->analysis.case_sets.count; g++)
        collect(report, &report->analysis.case_sets.items[g], &entries);
    if (form_rows(&entries)) {
        fill(report, &entries, &sheet);
        page_heading(page, HEADING_SECTION, "Hosts side by side");
        page_sheet(page, &sheet);
        page_prose(page, PROSE_SMALL, "Each host is analysed by itself; none is pooled.");
    }
    for (size_t i = 0; i < entries.count; i++)
        free(entries.items[i].label);
    free(entries.items);
}
