#include "report/report.h"

#include <errno.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/unknown.h"
#include "report/format/csv.h"
#include "report/format/formats.h"
#include "report/format/plain.h"
#include "report/names.h"

#define DEFAULT_THRESHOLD_PCT 1.0

struct report_format {
    const char *name;
    void (*render)(struct page *page);
    const struct page_ops *brief_ops; /* or NULL */
};

static const struct report_format formats[] = {
    {"text", text_render, &terminal_ops},
    {"json", json_render},
    {"lkml", lkml_render, &mail_ops},
    {"markdown", markdown_render, &markdown_ops},
    {"csv", csv_render},
    {"html", html_render},
};

bool report_format_find(const char *name, const struct report_format **out, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!name || text_equal(name, formats[i].name)) {
            *out = &formats[i];
            return true;
        }
        strlist_add(&names, formats[i].name);
    }
    return error_unknown(err, "format", "", name, &names);
}

bool report_format_can_be_brief(const struct report_format *format, struct error *err)
{
    return format->brief_ops ||
           error_set(err, ERROR_USAGE, "--brief is for text, lkml and markdown, not for %s",
                     format->name);
}

static void render(const struct report_format *format, struct page *page)
{
    page->ops = page->report->options.is_brief ? format->brief_ops : NULL;
    (page->ops ? brief_render : format->render)(page);
}

static bool percent_fact(const struct dataset *data, const char *key, double *out)
{
    const char *text = strmap_get(&data->facts, key);
    char *end;
    const double value = text ? strtod(text, &end) : 0;

    if (!text || end == text || !(value >= 0 && value < 1e30))
        return false;
    *out = value;
    return true;
}

static struct report_options with_defaults(const struct dataset *data,
                                           struct report_options options)
{
    if (!options.has_threshold && !percent_fact(data, FACT_THRESHOLD, &options.threshold_pct))
        options.threshold_pct = DEFAULT_THRESHOLD_PCT;
    if (!options.has_fail_above)
        options.has_fail_above = percent_fact(data, FACT_FAIL_ABOVE, &options.fail_above_pct);
    options.has_threshold = true;
    options.baseline = NULL;
    return options;
}

static enum basis weakest_basis(const struct dataset *data)
{
    static const enum basis order[] = {BASIS_EMULATED, BASIS_INSTRUCTIONS, BASIS_IMPORTED};

    for (size_t i = 0; i < COUNT_OF(order); i++) {
        for (size_t host = 0; host < data->hosts.count; host++) {
            if (data->hosts.items[host].basis == order[i])
                return order[i];
        }
    }
    return BASIS_HARDWARE;
}

/* A run that has not got far is reported as it is; anything else with no comparison is a mistake.
 */
static bool check_overlap(const struct report *report, struct error *err)
{
    enum { MOST_EXAMPLES = 4 };
    const struct trial_sets *trial_sets = &report->analysis.trial_sets;
    uint32_t shown[MOST_EXAMPLES];
    size_t count = 0;

    if (report->data->variants.count < 2 || report->analysis.comparisons.count ||
        !trial_sets->count)
        return true;
    error_record(err, ERROR_USAGE, "the baseline '%s' has no case and metric in common with %s",
                 report_variant(report, report->baseline),
                 report->data->variants.count == 2 ? "the other variant" : "any other variant");
    for (size_t i = 0; i < trial_sets->count && count < MOST_EXAMPLES; i++) {
        const struct trial_set *trial_set = &trial_sets->items[i];
        SCOPED(buf_release) struct buf name = {0};
        bool seen = false;

        for (size_t j = 0; j < count; j++)
            seen = seen || shown[j] == trial_set->variant;
        if (seen)
            continue;
        shown[count++] = trial_set->variant;
        name_case_fully(&name, report, report_series(report, trial_set)->case_index);
        error_add_line(err, "'%s' has, for example, %s of %s",
                       report_variant(report, trial_set->variant),
                       report_series(report, trial_set)->metric.name, buf_str(&name));
    }
    return error_hint(err, "Host, workload, parameters and metric must all match. `ktoll compare "
                           "--ignore NAME` sets one aside.");
}

/* A log may keep nothing but the gate's sentence. */
static void qualify_gate(struct report *report)
{
    if (!report->gate_reason || !report_primary_afterwards(report))
        return;
    SCOPED(mem_free) char *reason = report->gate_reason;
    report->gate_reason = text_format(
        "%s It went by %s, chosen afterwards%s.", reason, report_primary_afterwards(report),
        notes_find(&report->notes, NOTE_PRIMARY_LACKING) ? ", where a case has it" : "");
}

bool report_build(const struct dataset *data, const struct report_options *options,
                  struct report **out, struct error *err)
{
    size_t baseline = 0;

    if (options->baseline && !strlist_find(&data->variants, options->baseline, &baseline))
        return error_unknown(err, "variant", "", options->baseline, &data->variants);
    if (data->variants.count == 0)
        return error_set(err, ERROR_USAGE, "there are no results to report");

    SCOPED(report_release) struct report *report = mem_new(1, sizeof *report);
    report->data = data;
    report->options = with_defaults(data, *options);
    report->baseline = (uint32_t)baseline;
    report->basis = weakest_basis(data);
    report_view_hosts(report);

    const struct analysis_options wanted = {
        .baseline = report->baseline,
        .criteria = {.threshold_pct = report->options.threshold_pct,
                     .has_limit = report->options.has_fail_above,
                     .limit_pct = report->options.fail_above_pct},
        .unseen = report->unseen,
    };
    analysis_build(data, &wanted, &report->analysis);
    if (!check_overlap(report, err) || !report_check_slos(report, err))
        return false;
    report_add_notes(report);
    report_share_out(report);
    report_sum_up(report);
    profiles_build(data, report->baseline, &report->profiles);
    report_decide_gate(report);
    qualify_gate(report);
    *out = report;
    report = NULL;
    return true;
}

void report_release(struct report **report)
{
    if (!*report)
        return;
    headline_release(&(*report)->headline);
    shares_release(&(*report)->shares);
    profiles_release(&(*report)->profiles);
    slos_release(&(*report)->slos);
    analysis_release(&(*report)->analysis);
    report_release_hosts(*report);
    notes_release(&(*report)->notes);
    free((*report)->gate_reason);
    free(*report);
    *report = NULL;
}

void report_render(const struct report *report, const struct report_format *format, struct buf *out)
{
    SCOPED(page_release) struct page page = {.report = report, .out = out};

    render(format, &page);
}

bool report_write(const struct report *report, const struct report_format *format, FILE *file,
                  struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};
    SCOPED(page_release) struct page page = {.report = report, .out = &text, .file = file};

    render(format, &page);
    page_flush(&page);
    errno = page.write_errno;
    return !page.write_errno || error_errno(err, ERROR_FAILED, "cannot write the report");
}

enum gate report_gate(const struct report *report, struct buf *why)
{
    if (why && report->gate_reason)
        text_printable(why, report->gate_reason, false);
    return report->gate;
}
