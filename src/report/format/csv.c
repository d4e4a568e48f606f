#include "report/format/csv.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "report/model.h"
#include "report/numbers.h"

#define PARAM_PREFIX "param:"

/* Which of the optional columns are there. */
struct csv_layout {
    struct strlist params;
    struct buf doubts;
    bool titles, resolutions, verification, unseen;
};

static bool is_plain_number(const char *text)
{
    const char *digits = text + (*text == '-');

    return *digits >= '0' && *digits <= '9' && digits[strspn(digits, "0123456789.")] == '\0';
}

/* With the comma that follows it. */
static void add_field(struct buf *out, const char *text)
{
    SCOPED(buf_release) struct buf safe = {0};
    const char first = text[strspn(text, " ")];

    if (first && strchr("=+-@'\t\n", first) && !is_plain_number(text))
        buf_putc(&safe, '\'');
    text_printable(&safe, text, true);
    text = buf_str(&safe);
    if (strpbrk(text, ",;\"\t\n") || *text == ' ' || *text == '#' || text_ends(text, " ")) {
        buf_putc(out, '"');
        for (; *text; text++)
            buf_add(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
        buf_putc(out, '"');
    } else {
        buf_puts(out, text);
    }
    buf_putc(out, ',');
}

/* Seventeen digits always read back. Only where they look like a shorter number's is that tried. */
static void add_exact(struct buf *out, double value)
{
    const struct snippet full = say("%.17g", value);

    if (strstr(full.text, "0000") || strstr(full.text, "9999")) {
        const struct snippet shorter = say("%.15g", value);

        buf_puts(out, strtod(shorter.text, NULL) == value ? shorter.text : full.text);
    } else {
        buf_puts(out, full.text);
    }
}

static void add_count(struct buf *out, uint32_t count)
{
    char digits[16];
    size_t at = sizeof digits;

    digits[--at] = ',';
    for (; count; count /= 10)
        digits[--at] = (char)('0' + count % 10);
    buf_add(out, digits + at, sizeof digits - at);
}

static void survey(const struct report *report, struct csv_layout *layout)
{
    const struct dataset *data = report->data;
    SCOPED(strlist_release) struct strlist doubts = {0};

    report_gate_doubts(report, &doubts);
    if (notes_find(&report->notes, NOTE_PRIMARY_AFTERWARDS))
        strlist_add(&doubts, NOTE_PRIMARY_AFTERWARDS);
    strlist_join(&layout->doubts, &doubts, " ");
    for (size_t i = 0; i < data->cases.count; i++) {
        const struct data_case *a_case = &data->cases.items[i];

        layout->titles = layout->titles || (a_case->title && *a_case->title);
        for (size_t p = 0; p < a_case->params.count; p++)
            strlist_intern(&layout->params, a_case->params.items[p].key);
    }
    for (size_t i = 0; i < data->series.count; i++)
        layout->resolutions =
            layout->resolutions || data->series.items[i].metric.resolution_pct > 0;
    for (size_t i = 0; i < data->hosts.count * data->variants.count; i++)
        layout->unseen = layout->unseen || report->unseen[i];
    layout->verification = data->states.count > 0;
}

static bool needs_prefix(const char *param)
{
    static const char *const reserved[] = {
        "variant", "host",    "workload",       "title", "metric",       "unit",
        "better",  "primary", "can_be_zero",    "basis", "verification", "unseen",
        "paired",  "round",   "resolution_pct", "trial", "value",        "gate_doubts"};

    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (strcasecmp(param, reserved[i]) == 0)
            return true;
    }
    return strncasecmp(param, PARAM_PREFIX, strlen(PARAM_PREFIX)) == 0;
}

static void add_header(struct buf *out, const struct csv_layout *layout)
{
    buf_printf(out, "variant,host,workload,%s", layout->titles ? "title," : "");
    for (size_t i = 0; i < layout->params.count; i++) {
        const char *param = layout->params.items[i];
        SCOPED(mem_free)
        char *title = text_format("%s%s", needs_prefix(param) ? PARAM_PREFIX : "", param);

        add_field(out, title);
    }
    buf_printf(
        out, "metric,unit,better,primary,can_be_zero,%sbasis,%s%s%spaired,round,trial,value\n",
        layout->resolutions ? "resolution_pct," : "", layout->verification ? "verification," : "",
        layout->unseen ? "unseen," : "", layout->doubts.size ? "gate_doubts," : "");
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

/* The fields that all of a trial set's rows share. */
static void add_lead(struct buf *out, const struct report *report, const struct csv_layout *layout,
                     const struct trial_set *trial_set)
{
    const struct data_series *series = report_series(report, trial_set);
    const struct data_case *a_case = report_case(report, trial_set);
    const struct variant_view *view = &report->hosts[a_case->host].variants[trial_set->variant];
    SCOPED(buf_release) struct buf unseen = {0};

    add_field(out, report_variant(report, trial_set->variant));
    add_field(out, report->data->hosts.items[a_case->host].name);
    add_field(out, a_case->workload);
    if (layout->titles)
        add_field(out, a_case->title ? a_case->title : "");
    for (size_t i = 0; i < layout->params.count; i++) {
        const char *value = strmap_get(&a_case->params, layout->params.items[i]);

        add_field(out, value ? value : "");
    }
    add_field(out, series->metric.name);
    add_field(out, series->metric.unit);
    add_field(out, series->metric.better == BETTER_HIGHER ? "higher" : "lower");
    add_field(out, truth(report->analysis.cases[series->case_index].primary == trial_set->series));
    add_field(out, truth(series->metric.can_be_zero));
    if (layout->resolutions) {
        add_exact(out, series->metric.resolution_pct);
        buf_putc(out, ',');
    }
    add_field(out, basis_name(report_host_basis(report, a_case->host)));
    if (layout->verification)
        add_field(out, !view->state ? "" : view->unverified ? "unverified" : "verified");
    strlist_join(&unseen, &view->unseen, " ");
    if (layout->unseen)
        add_field(out, buf_str(&unseen));
    if (layout->doubts.size)
        add_field(out, buf_str(&layout->doubts));
    add_field(out, truth(report->data->paired));
}

static void add_variant(struct page *page, const struct csv_layout *layout, uint32_t variant)
{
    const struct analysis *analysis = &page->report->analysis;
    SCOPED(buf_release) struct buf lead = {0};

    for (size_t s = 0; s < analysis->data->series.count; s++) {
        const struct trial_set *trial_set =
            analysis_trial_set(analysis, analysis->series_by_case.order[s], variant);

        if (!trial_set)
            continue;
        buf_truncate(&lead, 0);
        add_lead(&lead, page->report, layout, trial_set);
        for (size_t i = 0; i < trial_set->stats.n; i++) {
            const struct sample *sample = &analysis->data->samples.items[trial_set->samples[i]];

            buf_add(page->out, lead.data, lead.size);
            add_count(page->out, sample->round);
            add_count(page->out, sample->trial);
            add_exact(page->out, sample->value);
            buf_putc(page->out, '\n');
            page_drain(page);
        }
    }
}

void csv_render(struct page *page)
{
    const struct report *report = page->report;
    struct csv_layout layout = {0};

    survey(report, &layout);
    add_header(page->out, &layout);
    add_variant(page, &layout, report->baseline);
    for (uint32_t variant = 0; variant < report->data->variants.count; variant++) {
        if (variant != report->baseline)
            add_variant(page, &layout, variant);
    }
    strlist_release(&layout.params);
    buf_release(&layout.doubts);
}
