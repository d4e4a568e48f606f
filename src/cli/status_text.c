#include <string.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/status_view.h"

enum { MACHINE_COLUMN = 16, NAME_COLUMN = 29, STATE_COLUMN = 37, SIDE_COLUMN = 6 };

static void add_heading(struct buf *out, const char *heading)
{
    buf_printf(out, "%s%s\n", out->size ? "\n" : "", heading);
}

static void add_text(struct buf *out, size_t column, const char *text)
{
    SCOPED(buf_release) struct buf safe = {0};

    text_printable(&safe, text, false);
    console_wrap(out, column, buf_str(&safe));
}

static void add_row(struct buf *out, const char *label, size_t column, const char *text)
{
    buf_puts(out, "  ");
    text_printable(out, label, false);
    buf_putc(out, ' ');
    add_text(out, column, text);
}

static void add_list(struct buf *out, const char *label, const struct strlist *names)
{
    SCOPED(buf_release) struct buf text = {0};

    strlist_join(&text, names, ", ");
    if (names->count)
        add_row(out, label, MACHINE_COLUMN, buf_str(&text));
}

static void write_map(struct buf *out, const char *heading, const struct strmap *lines)
{
    if (lines->count)
        add_heading(out, heading);
    for (size_t i = 0; i < lines->count; i++)
        add_row(out, lines->items[i].key, MACHINE_COLUMN, lines->items[i].value);
}

static void write_vulnerabilities(const struct machine_state *state, struct buf *out)
{
    SCOPED(strlist_release) struct strlist unaffected = {0};

    add_heading(out, "Vulnerabilities, in the kernel's words");
    if (!state->vulnerabilities.count)
        buf_puts(out, "  None reported, which does not mean that there are none.\n");
    for (size_t i = 0; i < state->vulnerabilities.count; i++) {
        const struct vulnerability *file = &state->vulnerabilities.items[i];
        SCOPED(mem_free)
        char *text = text_format("%s%s", *file->raw ? file->raw : "(unreadable)",
                                 file->recognised ? "" : " (new to ktoll)");

        if (text_equal(file->raw, "Not affected"))
            strlist_add(&unaffected, file->name);
        else
            add_row(out, file->name, NAME_COLUMN, text);
    }
    add_list(out, "Not affected", &unaffected);
}

/* Paying and being protected usually go together; this is for where they do not. */
static const char *remark(const struct finding *finding)
{
    if (finding->state == STATE_ON && finding->exposure == EXPOSURE_VULNERABLE)
        return "paid for, yet vulnerable";
    if (finding->state == STATE_ON && finding->exposure == EXPOSURE_NOT_AFFECTED)
        return "paid for, though this CPU is not affected";
    if (finding->state == STATE_OFF && finding->exposure == EXPOSURE_VULNERABLE)
        return finding->row->kind == KIND_CPU ? "vulnerable" : NULL;
    if (finding->state == STATE_OPT_IN && finding->row->has_process_switch)
        return "for processes that ask";
    return NULL;
}

static void write_finding(const struct finding *finding, bool evidence, struct buf *out)
{
    SCOPED(strlist_release) struct strlist parts = {0};
    SCOPED(buf_release) struct buf text = {0};
    const char *mode = finding->state == STATE_ON && *finding->mode ? finding->mode : NULL;

    strlist_add_all(&parts, mode, NULL);
    strlist_add_all(&parts, remark(finding), NULL);
    if (!parts.count)
        strlist_add(&parts, finding->row->title);
    if (finding->inferred)
        strlist_add(&parts, "inferred");
    if (evidence)
        strlist_add(&parts, finding->evidence);
    strlist_join(&text, &parts, "; ");
    buf_printf(out, "  %-*s %s ", NAME_COLUMN - 3, finding->row->id, state_name(finding->state));
    add_text(out, STATE_COLUMN, buf_str(&text));
}

static void write_findings(const struct machine_state *state, enum mitigation_kind kind,
                           const char *heading, bool evidence, struct buf *out)
{
    SCOPED(strlist_release) struct strlist off = {0}, idle = {0}, unneeded = {0}, unknown = {0};

    add_heading(out, heading);
    for (size_t i = 0; i < state->findings.count; i++) {
        const struct finding *finding = &state->findings.items[i];
        const bool is_off = finding->state == STATE_OFF;

        if ((finding->row->kind == KIND_BUILD ? KIND_HARDENING : finding->row->kind) != kind)
            continue;
        if (evidence || finding->state == STATE_ON || finding->state == STATE_OPT_IN ||
            (is_off && remark(finding)))
            write_finding(finding, evidence, out);
        else if (finding->covered_by)
            strlist_addf(&idle, "%s (covered by %s)", finding->row->id, finding->covered_by);
        else if (finding->idle)
            strlist_add(&idle, finding->row->id);
        else if (is_off && finding->exposure == EXPOSURE_NOT_AFFECTED)
            strlist_add(&unneeded, finding->row->id);
        else
            strlist_addf(is_off ? &off : &unknown, "%s%s", finding->row->id,
                         finding->inferred ? " (inferred)" : "");
    }
    add_list(out, "Off", &off);
    add_list(out, "Nothing to do", &idle);
    add_list(out, "Not needed", &unneeded);
    add_list(out, "Unknown", &unknown);
}

void status_write(const struct status_view *view, bool evidence, struct buf *out)
{
    const struct finding *vector = state_find(&view->state, "user_kernel");

    write_map(out, "Machine", &view->machine);
    write_map(out, "Noise", &view->noise);
    write_vulnerabilities(&view->state, out);
    write_findings(&view->state, KIND_CPU, "CPU mitigations", evidence, out);
    if (vector && (evidence || vector->state != STATE_UNKNOWN))
        write_findings(&view->state, KIND_VECTOR, "Attack vectors", evidence, out);
    write_findings(&view->state, KIND_HARDENING, "Hardening", evidence, out);
    if (view->notes.count)
        add_heading(out, "Warnings");
    for (size_t i = 0; i < view->notes.count; i++)
        add_row(out, "-", 4, view->notes.items[i].message);
    if (!evidence)
        buf_puts(out, "\nAdd --evidence to see how each state was read.\n");
}

static void write_difference(const struct difference *difference, struct buf *out)
{
    enum { SHORT = 22 };
    const char *before = *difference->before ? difference->before : "(none)";
    const char *after = *difference->after ? difference->after : "(none)";

    if (strlen(before) <= SHORT && strlen(after) <= SHORT) {
        SCOPED(mem_free) char *both = text_format("%s -> %s", before, after);
        const size_t fits = strlen(difference->subject) + 3;

        add_row(out, difference->subject, fits > NAME_COLUMN ? fits : NAME_COLUMN, both);
        return;
    }
    buf_puts(out, "  ");
    text_printable(out, difference->subject, false);
    buf_putc(out, '\n');
    add_row(out, "  -", SIDE_COLUMN, before);
    add_row(out, "  +", SIDE_COLUMN, after);
}

void status_write_differences(const struct differences *differences, const char *before_name,
                              const char *after_name, struct buf *out)
{
    static const char *const headings[] = {
        [DIFFERENCE_MITIGATION] = "Mitigations", [DIFFERENCE_VULNERABILITY] = "Vulnerabilities",
        [DIFFERENCE_MACHINE] = "Machine",        [DIFFERENCE_PARAMETER] = "Command line",
        [DIFFERENCE_CONFIG] = "Configuration",
    };

    buf_puts(out, "--- ");
    text_printable(out, before_name, false);
    buf_puts(out, "\n+++ ");
    text_printable(out, after_name, false);
    buf_puts(out, differences->count ? "\n" : "\n\nNo difference in what both of them tell.\n");
    for (size_t i = 0; i < differences->count; i++) {
        const struct difference *difference = &differences->items[i];

        if (i == 0 || difference->kind != difference[-1].kind)
            add_heading(out, headings[difference->kind]);
        write_difference(difference, out);
    }
}
