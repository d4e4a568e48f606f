/* The spectre_v2 file reports on eight rows at once. */
#include <string.h>

#include "base/text.h"
#include "mitigation/state/readers.h"
#include "mitigation/state/task.h"
#include "mitigation/state/wording.h"

#define LOG_PREFIX "Spectre V2 : "

/* The kernel's own defence: "Retpolines", "Enhanced IBRS". New; empty if there is none. */
static char *defence_of(const char *raw)
{
    char *detail = wording_detail(raw);

    detail[strcspn(detail, ",")] = '\0';
    return detail;
}

/* With unprivileged eBPF the file gives a warning in place of its fields. */
static bool hides_fields(const char *raw)
{
    return strcasestr(raw, "unprivileged eBPF") != NULL;
}

/* From 4.20 on a field is left out only where its mitigation does not run. */
static bool lists_fields(const char *raw)
{
    static const char *const names[] = {"IBPB", "STIBP", "PBRSB-eIBRS"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        SCOPED(mem_free) char *value = wording_field(raw, names[i]);

        if (value && *value)
            return true;
    }
    return false;
}

/* Before 6.18 the file reads "Not affected" even where the command line forces a defence. */
static const char *open_file(const struct reading_context *context, struct finding *out)
{
    const struct snapshot *snapshot = context->snapshot;
    const char *raw = finding_open_file(context, out);

    if (out->exposure != EXPOSURE_NOT_AFFECTED)
        return raw;

    SCOPED(mem_free) char *asked = evidence_parameter(snapshot, "spectre_v2");
    SCOPED(mem_free) char *line = evidence_log_line(snapshot, LOG_PREFIX "Mitigation: ");
    if (asked && !text_equal(asked, "off") && !text_equal(asked, "auto") &&
        (line || !evidence_log_is_whole(snapshot)))
        finding_set(out, STATE_UNKNOWN,
                    "spectre_v2: Not affected, which hides what spectre_v2=%s forces", asked);
    return NULL;
}

/* New; NULL where the finding is settled. A defence forced on an unaffected CPU shows in the log.
 */
static char *open_defence(const struct reading_context *context, struct finding *out)
{
    const char *raw = open_file(context, out);

    if (raw)
        return out->exposure == EXPOSURE_UNKNOWN ? NULL : defence_of(raw);

    SCOPED(mem_free) char *line = evidence_log_line(context->snapshot, LOG_PREFIX "Mitigation: ");
    if (!line)
        return NULL;
    finding_set(out, STATE_UNKNOWN, "kernel log: %s", line);
    return defence_of(strstr(line, LOG_PREFIX) + strlen(LOG_PREFIX));
}

static void settle(struct finding *out, bool runs, const char *mode)
{
    out->state = runs ? STATE_ON : STATE_OFF;
    text_assign(&out->mode, runs ? mode : "");
}

static bool is_known_defence(const char *defence)
{
    static const char *const parts[] = {"retpoline", "IBRS", "LFENCE", "Load fences",
                                        "Unprivileged eBPF"};

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strcasestr(defence, parts[i]))
            return true;
    }
    return !*defence || text_equal(defence, "None");
}

void read_v2(const struct reading_context *context, struct finding *out)
{
    SCOPED(mem_free) char *defence = open_defence(context, out);

    if (!defence || (out->exposure == EXPOSURE_VULNERABLE && !is_known_defence(defence)))
        return;
    settle(out, *defence && !text_equal(defence, "None"), defence);
    out->fixed = text_equal(defence, "CSV2");
    if (text_starts(defence, "Unprivileged"))
        text_assign(&out->mode, "");
}

static void read_defence(const struct reading_context *context, struct finding *out,
                         const char *part)
{
    SCOPED(mem_free) char *defence = open_defence(context, out);

    if (defence && is_known_defence(defence))
        settle(out, strcasestr(defence, part) != NULL, defence);
    else
        finding_from_knob(context, out);
}

void read_retpoline(const struct reading_context *context, struct finding *out)
{
    read_defence(context, out, "retpoline");
}

void read_ibrs(const struct reading_context *context, struct finding *out)
{
    read_defence(context, out, "IBRS");
    /* Oracle's and Ubuntu's kernels of 2018 switched it without telling the file. */
    finding_from_knob(context, out);
}

void read_rsb(const struct reading_context *context, struct finding *out)
{
    const char *raw = open_file(context, out);

    if (!raw)
        return;

    SCOPED(mem_free) char *after_exit = wording_field(raw, "PBRSB-eIBRS");
    if (strstr(raw, "RSB filling")) {
        settle(out, true, "filling");
    } else if (text_equal(after_exit, "SW sequence")) {
        settle(out, true, "after VM exit");
        finding_needs_kvm(context, out);
    } else if (lists_fields(raw)) {
        settle(out, false, "");
    }
}

static void settle_user_field(struct finding *out, const char *value)
{
    if (text_equal(value, "disabled")) {
        settle(out, false, "");
        out->exposure = EXPOSURE_VULNERABLE;
    } else if (text_equal(value, "conditional")) {
        out->state = STATE_OPT_IN;
        out->exposure = EXPOSURE_MITIGATED;
        text_assign(&out->mode, value);
    } else if (!*value || text_equal(value, "always-on") || text_equal(value, "forced")) {
        settle(out, true, value);
        out->exposure = EXPOSURE_MITIGATED;
    } else {
        out->exposure = EXPOSURE_UNKNOWN;
    }
}

/* Intel's enhanced IBRS leaves STIBP nothing to do. AMD's form of it does not. */
static bool has_intel_eibrs(const struct snapshot *snapshot, const char *raw)
{
    return raw && strstr(raw, "eIBRS") && hides_fields(raw) && evidence_cpu_is_intel(snapshot);
}

static void read_ibpb_elsewhere(const struct snapshot *snapshot, const char *raw,
                                struct finding *out)
{
    SCOPED(mem_free) char *line = evidence_log_line(snapshot, "Indirect Branch Prediction Barrier");
    const char *task = evidence_file(snapshot, KEY_TASK);

    if (line) {
        finding_set(out, STATE_UNKNOWN, "kernel log: %s", line);
        settle_user_field(out, strstr(line, "conditional") ? "conditional" : "always-on");
    } else if (task && has_intel_eibrs(snapshot, raw) &&
               task_position(task, SWITCH_INDIRECT_BRANCH) >= TASK_OFF) {
        finding_set(out, STATE_UNKNOWN, "the indirect-branch prctl works, and STIBP is not in use");
        settle_user_field(out, "conditional");
    }
}

void read_ibpb(const struct reading_context *context, struct finding *out)
{
    const char *raw = open_file(context, out);
    SCOPED(mem_free) char *value = raw ? wording_field(raw, "IBPB") : NULL;

    if (value) {
        settle_user_field(out, value);
    } else if (raw && lists_fields(raw)) {
        finding_set(out, STATE_OFF, "the CPU has no IBPB; spectre_v2: %s", raw);
        out->exposure = EXPOSURE_VULNERABLE;
        out->fixed = true;
    } else if (out->state == STATE_UNKNOWN && !finding_from_knob(context, out)) {
        out->exposure = EXPOSURE_UNKNOWN;
        read_ibpb_elsewhere(context->snapshot, raw, out);
    }
}

void read_stibp(const struct reading_context *context, struct finding *out)
{
    const struct snapshot *snapshot = context->snapshot;
    const char *raw = open_file(context, out);
    SCOPED(mem_free) char *value = raw ? wording_field(raw, "STIBP") : NULL;
    const bool single = text_equal(evidence_file(snapshot, PATH_SMT_ACTIVE), "0");

    if (!raw)
        return;
    if (single) {
        finding_set(out, STATE_OFF, "SMT is not active, so the kernel never uses STIBP");
        out->exposure = EXPOSURE_NOT_AFFECTED;
        out->fixed = true;
    } else if (value) {
        settle_user_field(out, value);
        out->fixed = out->state == STATE_OFF && evidence_cpu_flag(snapshot, "stibp") == ANSWER_NO;
    } else if (lists_fields(raw) || has_intel_eibrs(snapshot, raw)) {
        finding_set(out, STATE_OFF, "%s, so the kernel never uses STIBP; spectre_v2: %s",
                    strstr(raw, "Enhanced") || hides_fields(raw)
                        ? "enhanced IBRS covers sibling threads"
                        : "SMT is not active",
                    raw);
        out->fixed = true;
    } else {
        out->exposure = EXPOSURE_UNKNOWN;
    }
}

void read_bhi(const struct reading_context *context, struct finding *out)
{
    const char *raw = open_file(context, out);
    SCOPED(mem_free) char *value = raw ? wording_field(raw, "BHI") : NULL;

    if (!raw)
        return;
    if (!value) {
        out->exposure = EXPOSURE_UNKNOWN;
        finding_set(out, STATE_UNKNOWN, "spectre_v2 has no BHI field");
        out->fixed = lists_fields(raw);
    } else if (text_starts(value, "Vulnerable")) {
        settle(out, strstr(raw, "SW loop") != NULL, "VM exit only");
        if (out->state == STATE_ON)
            finding_needs_kvm(context, out);
        out->fixed = false;
        out->exposure = EXPOSURE_VULNERABLE;
    } else if (text_equal(value, "Not affected")) {
        settle(out, false, "");
        out->exposure = EXPOSURE_NOT_AFFECTED;
    } else {
        settle(out, true, value);
        /* Where retpolines suffice, the kernel clears no history. */
        if (text_equal(value, "Retpoline"))
            finding_set_idle(out, "retpoline");
        out->exposure = EXPOSURE_MITIGATED;
    }
}

void read_bhb(const struct reading_context *context, struct finding *out)
{
    const char *raw = open_file(context, out);

    if (!raw)
        return;
    if (strstr(raw, "not BHB")) {
        settle(out, false, "");
        out->exposure = EXPOSURE_VULNERABLE;
    } else if (strstr(raw, "BHB") || hides_fields(raw)) {
        settle(out, true, "");
    } else {
        out->exposure = EXPOSURE_UNKNOWN;
    }
}

void read_bpf_ibpb(const struct reading_context *context, struct finding *out)
{
    finding_from_log(context, "Enabling IBPB for BPF", out);
    if (out->state == STATE_ON)
        out->exposure = EXPOSURE_MITIGATED;
}
