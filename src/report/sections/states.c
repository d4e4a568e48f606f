/* The proof that each variant held, what else differs, and the machine. */
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/description.h"
#include "report/names.h"
#include "report/numbers.h"
#include "report/sections/sections.h"

enum { BRIEF_SYMBOLS = 6, MOST_SYMBOLS = 60 };

static void heading_for_host(struct page *page, uint32_t host)
{
    const struct dataset *data = page->report->data;

    page_heading(page, HEADING_CASE_SET,
                 data->hosts.count > 1 ? data->hosts.items[host].name : NULL);
}

static bool has_proof(const struct variant_view *view, const struct proof *wanted)
{
    for (size_t i = 0; view->state && i < view->state->proofs.count; i++) {
        const struct proof *proof = &view->state->proofs.items[i];

        if (text_equal(proof->subject, wanted->subject) &&
            text_equal(proof->wanted, wanted->wanted) &&
            text_equal(proof->action, wanted->action) &&
            text_equal(proof->evidence, wanted->evidence) && proof->verified == wanted->verified)
            return true;
    }
    return false;
}

static void detail_row(struct sheet *sheet, const char *text)
{
    if (*text) {
        sheet_cell(sheet, "");
        sheet_cell(sheet, text);
    }
}

/* Variants with the very same proof share a row, which the first of them brings. */
static void proof_rows(struct page *page, const struct host_view *host, uint32_t first,
                       const struct proof *proof, struct sheet *sheet)
{
    const char *verdict = proof->verified ? "verified" : "UNVERIFIED";
    const enum tone tone = proof->verified ? TONE_PLAIN : TONE_DOUBT;
    SCOPED(buf_release) struct buf variants = {0};

    for (uint32_t v = 0; v < page->report->data->variants.count; v++) {
        if (!has_proof(&host->variants[v], proof))
            continue;
        if (v < first)
            return;
        buf_printf(&variants, "%s%s", variants.size ? ", " : "", report_variant(page->report, v));
    }
    SCOPED(mem_free)
    char *setting = text_format("%s%s%s", proof->subject, *proof->wanted ? " " : "", proof->wanted);
    sheet_cell(sheet, setting);
    if (page->ops->brief) {
        SCOPED(mem_free) char *where = text_format("%s in %s", verdict, buf_str(&variants));

        sheet_toned_cell(sheet, where, tone);
        detail_row(sheet, proof->action);
        detail_row(sheet, proof->evidence);
        return;
    }
    sheet_cell(sheet, buf_str(&variants));
    sheet_toned_cell(sheet, verdict, tone);
    sheet_cell(sheet, proof->action);
    sheet_cell(sheet, proof->evidence);
}

static void add_proofs(struct page *page, const struct host_view *host)
{
    static const char *const titles[] = {"setting", "in", "proof", "switch", "evidence"};
    struct sheet sheet = {0};

    for (size_t i = 0; i < (page->ops->brief ? 2 : COUNT_OF(titles)); i++)
        sheet_column(&sheet, page->ops->brief ? "" : titles[i], COLUMN_WRAPS);
    for (uint32_t v = 0; v < page->report->data->variants.count; v++) {
        const struct data_state *state = host->variants[v].state;

        for (size_t i = 0; state && i < state->proofs.count; i++)
            proof_rows(page, host, v, &state->proofs.items[i], &sheet);
    }
    page_sheet(page, &sheet);
}

/* A vulnerability's file only repeats what the mitigation that it reports on says. */
static bool repeats_another(const struct differences *all, const struct difference *difference)
{
    for (size_t i = 0; difference->kind == DIFFERENCE_VULNERABILITY && i < all->count; i++) {
        const struct mitigation *row = all->items[i].kind == DIFFERENCE_MITIGATION
                                           ? catalogue_find(all->items[i].subject)
                                           : NULL;

        if (row && text_equal(row->file, difference->subject))
            return true;
    }
    return false;
}

static void add_differences(struct page *page, const struct variant_view *view, uint32_t variant)
{
    const struct report *report = page->report;
    const bool brief = page->ops->brief;
    const size_t most_symbols = brief ? BRIEF_SYMBOLS : MOST_SYMBOLS;
    size_t symbols = 0;
    struct sheet sheet = {0};

    sheet_column(&sheet, brief ? "also differs" : "differs", COLUMN_KEY | COLUMN_WRAPS);
    sheet_column(&sheet, report_variant(report, report->baseline), COLUMN_WRAPS);
    sheet_column(&sheet, report_variant(report, variant), COLUMN_WRAPS);
    sheet_column(&sheet, "asked for", COLUMN_TEXT);
    for (size_t i = 0; i < view->differences.count; i++) {
        const struct difference *difference = &view->differences.items[i];

        if (brief && (view->asked[i] || report_vector_explains(view, difference) ||
                      repeats_another(&view->differences, difference)))
            continue;
        if (difference->kind == DIFFERENCE_CONFIG && !view->asked[i] && symbols++ >= most_symbols)
            continue;
        sheet_cell(&sheet, difference->subject);
        sheet_cell(&sheet, *difference->before ? difference->before : "-");
        sheet_cell(&sheet, *difference->after ? difference->after : "-");
        sheet_cell(&sheet, brief ? "" : view->asked[i] ? "yes" : "no");
    }
    page_sheet(page, &sheet);
    if (symbols > most_symbols)
        page_prose(page, PROSE_SMALL, "And %zu more CONFIG_ symbol%s; --format json has them all.",
                   symbols - most_symbols, plural(symbols - most_symbols));
}

static void add_vectors(struct page *page, const struct host_view *host)
{
    const struct report *report = page->report;
    struct sheet sheet = {0};

    sheet_column(&sheet, "attack vector", COLUMN_KEY | COLUMN_WRAPS);
    sheet_column(&sheet, "between", COLUMN_WRAPS);
    sheet_column(&sheet, "switched", COLUMN_WRAPS);
    for (uint32_t v = 0; v < report->data->variants.count; v++) {
        const struct variant_view *view = &host->variants[v];
        SCOPED(buf_release) struct buf vectors = {0}, switched = {0};

        if (!view->vectors.count)
            continue;
        strlist_join(&vectors, &view->vectors, ", ");
        for (size_t i = 0; i < view->switched.count; i++) {
            const char *state = view->switched.items[i].value;

            buf_printf(&switched, "%s%s %s", i ? ", " : "", view->switched.items[i].key, state);
        }
        SCOPED(mem_free)
        char *between = text_format("%s and %s", report_variant(report, view->reference),
                                    report_variant(report, v));
        sheet_cell(&sheet, buf_str(&vectors));
        sheet_cell(&sheet, between);
        sheet_cell(&sheet, switched.size ? buf_str(&switched) : "nothing");
    }
    page_sheet(page, &sheet);
}

static bool has_contrast(const struct report *report, const struct host_view *host)
{
    for (size_t v = 0; v < report->data->variants.count; v++) {
        const struct variant_view *view = &host->variants[v];

        if (view->differences.count || (view->state && view->state->proofs.count) ||
            (view->ran && (!view->state || !view->state->snapshot)))
            return true;
    }
    return false;
}

void section_state(struct page *page)
{
    const struct report *report = page->report;
    const bool compares = report->analysis.comparisons.count > 0;

    page_heading(page, HEADING_SECTION, "State");
    if (report->data->states.count == 0 && compares)
        page_prose(page, PROSE_PLAIN,
                   "Unverified: these results do not say which mitigations were on.");
    for (uint32_t h = 0; h < report->data->hosts.count; h++) {
        const struct host_view *host = &report->hosts[h];
        SCOPED(buf_release) struct buf unmeasured = {0};

        heading_for_host(page, h);
        add_proofs(page, host);
        add_vectors(page, host);
        for (uint32_t v = 0; v < report->data->variants.count; v++)
            add_differences(page, &host->variants[v], v);
        if (compares && host->described && !has_contrast(report, host))
            page_prose(page, PROSE_PLAIN, "The kernel's state is the same in every variant.");
        strlist_join(&unmeasured, &host->unmeasured, ", ");
        if (unmeasured.size && compares)
            page_prose(page, PROSE_PLAIN, "On in every variant, and so not measured: %s.",
                       buf_str(&unmeasured));
    }
}

void describe_machine(struct buf *out, const struct strmap *machine)
{
    static const char *const parts[][2] = {{MACHINE_CPU, ""},
                                           {MACHINE_TOPOLOGY, ""},
                                           {MACHINE_MEMORY, ""},
                                           {MACHINE_HYPERVISOR, "hypervisor "},
                                           {MACHINE_KERNEL, "Linux "}};
    const size_t start = out->size;

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *value = strmap_get(machine, parts[i][0]);

        if (!value)
            continue;
        buf_puts(out, out->size > start ? "; " : "");
        if (text_equal(parts[i][0], MACHINE_HYPERVISOR) && text_equal(value, "yes"))
            buf_puts(out, "virtual");
        else
            buf_printf(out, "%s%s", parts[i][1], value);
    }
}

static void list_findings(struct buf *out, const struct machine_state *state, enum state wanted)
{
    const size_t start = out->size;

    for (size_t i = 0; i < state->findings.count; i++) {
        const struct finding *finding = &state->findings.items[i];

        if (finding->state == wanted && (finding->row->kind == KIND_CPU || wanted == STATE_OPT_IN))
            buf_printf(out, "%s%s", out->size > start ? ", " : "", finding->row->id);
    }
}

void describe_mitigations(struct buf *out, const struct machine_state *state)
{
    SCOPED(buf_release) struct buf on = {0};
    SCOPED(buf_release) struct buf optional = {0};
    SCOPED(buf_release) struct buf exposed = {0};

    list_findings(&on, state, STATE_ON);
    list_findings(&optional, state, STATE_OPT_IN);
    for (size_t i = 0; i < state->vulnerabilities.count; i++) {
        if (state->vulnerabilities.items[i].status == EXPOSURE_VULNERABLE)
            buf_printf(&exposed, "%s%s", exposed.size ? ", " : "",
                       state->vulnerabilities.items[i].name);
    }
    buf_printf(out, "on: %s.", on.size ? buf_str(&on) : "none known");
    if (optional.size)
        buf_printf(out, " Opt-in: %s.", buf_str(&optional));
    if (exposed.size)
        buf_printf(out, " Vulnerable: %s.", buf_str(&exposed));
}

static void add_full_description(struct page *page, const struct host_view *host)
{
    struct sheet sheet = {0};

    sheet_column(&sheet, "", COLUMN_KEY);
    sheet_column(&sheet, "", COLUMN_WRAPS);
    for (size_t i = 0; i < host->machine.count; i++) {
        sheet_cell(&sheet, host->machine.items[i].key);
        sheet_cell(&sheet, host->machine.items[i].value);
    }
    page_sheet(page, &sheet);
    sheet_column(&sheet, "vulnerability", COLUMN_KEY);
    sheet_column(&sheet, "the kernel's words", COLUMN_WRAPS);
    for (size_t i = 0; i < host->state.vulnerabilities.count; i++) {
        const struct vulnerability *one = &host->state.vulnerabilities.items[i];

        if (one->status == EXPOSURE_NOT_AFFECTED)
            continue;
        sheet_cell(&sheet, one->name);
        sheet_cell(&sheet, *one->raw ? one->raw : "(unreadable)");
    }
    page_sheet(page, &sheet);
}

void section_machine(struct page *page)
{
    const struct report *report = page->report;

    page_heading(page, HEADING_SECTION, "Machine");
    for (uint32_t h = 0; h < report->data->hosts.count; h++) {
        const struct host_view *host = &report->hosts[h];
        SCOPED(buf_release) struct buf text = {0};

        if (!host->described)
            continue;
        heading_for_host(page, h);
        if (page->ops->brief) {
            describe_machine(&text, &host->machine);
            page_prose(page, PROSE_PLAIN, "%s", buf_str(&text));
            if (report->analysis.comparisons.count)
                continue;
            buf_truncate(&text, 0);
        } else {
            add_full_description(page, host);
        }
        describe_mitigations(&text, &host->state);
        page_prose(page, PROSE_PLAIN, "Mitigations %s", buf_str(&text));
    }
    for (size_t i = 0; i < report->notes.count; i++) {
        if (text_equal(report->notes.items[i].code, NOTE_ARRANGEMENT))
            page_prose(page, PROSE_PLAIN, "%s", report->notes.items[i].message);
    }
}
