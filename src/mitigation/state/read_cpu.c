#include <string.h>

#include "base/text.h"
#include "mitigation/state/readers.h"
#include "mitigation/state/task.h"
#include "mitigation/state/wording.h"

static bool holds_any(const char *text, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcasestr(text, parts[i]))
            return true;
    }
    return false;
}

static enum state state_when_vulnerable(const char *detail)
{
    static const char *const still_runs[] = {"attempted", "safe RET, no microcode",
                                             "untrained return thunk"};
    static const char *const stopped[] = {"No microcode", "no safe RET", "barriers only",
                                          "Vulnerable", "None"};

    if (holds_any(detail, still_runs, COUNT_OF(still_runs)))
        return STATE_ON;
    return !*detail || holds_any(detail, stopped, COUNT_OF(stopped)) ? STATE_OFF : STATE_UNKNOWN;
}

static const char *read_file(const struct reading_context *context, struct finding *out)
{
    static const char *const immovable[] = {"(locked)", "Dependent on hypervisor",
                                            "No mitigations"};
    const char *raw = finding_open_file(context, out);

    if (!raw)
        return NULL;

    SCOPED(mem_free) char *detail = wording_detail(raw);
    if (out->exposure == EXPOSURE_MITIGATED)
        out->state = STATE_ON;
    else if (out->exposure == EXPOSURE_VULNERABLE)
        out->state = state_when_vulnerable(detail);
    else if (text_equal(detail, "No mitigations"))
        out->state = STATE_OFF;
    out->fixed = holds_any(detail, immovable, COUNT_OF(immovable)) || strstr(raw, "XEN PV") ||
                 (text_equal(detail, "No microcode") && !words_contain("gds srso", out->row->id));
    if (out->state == STATE_ON)
        text_assign(&out->mode, detail);
    if (text_equal(out->mode, "TSX disabled"))
        finding_set_idle(out, "notsx");
    return raw;
}

void read_file_state(const struct reading_context *context, struct finding *out)
{
    read_file(context, out);
}

static void read_x86_pti_flag(const struct snapshot *snapshot, struct finding *out)
{
    const enum answer flag = evidence_cpu_flag(snapshot, "pti");
    SCOPED(mem_free) char *file = text_copy(out->evidence);

    if (flag == ANSWER_YES || evidence_cpu_flag(snapshot, "kaiser") == ANSWER_YES)
        finding_set(out, STATE_ON, "cpuinfo has the flag %s; %s",
                    flag == ANSWER_YES ? "pti" : "kaiser", file);
    else if (out->exposure == EXPOSURE_NOT_AFFECTED && flag == ANSWER_NO)
        finding_set(out, STATE_OFF, "%s; cpuinfo lacks the flag pti", file);
    else if (out->exposure == EXPOSURE_NOT_AFFECTED)
        finding_set(out, STATE_UNKNOWN, "%s, but only cpuinfo's flags show whether it is forced",
                    file);
}

static void read_arm64_pti_log(const struct snapshot *snapshot, struct finding *out)
{
    SCOPED(mem_free) char *forced = evidence_log_line(snapshot, "page table isolation forced ON");
    SCOPED(mem_free) char *used = evidence_log_line(snapshot, "page table isolation (KPTI)");

    if (forced || used)
        finding_set(out, STATE_ON, "kernel log: %s", forced ? forced : used);
    else if (out->exposure == EXPOSURE_NOT_AFFECTED && !evidence_log_is_whole(snapshot))
        finding_set(out, STATE_UNKNOWN,
                    "meltdown: Not affected, but only the boot log shows whether KASLR or kpti=1 "
                    "forces it");
}

void read_pti(const struct reading_context *context, struct finding *out)
{
    read_file(context, out);
    if (finding_from_knob(context, out) || out->state == STATE_ON ||
        out->exposure == EXPOSURE_VULNERABLE)
        return;
    if (context->arch == ARCH_ARM64)
        read_arm64_pti_log(context->snapshot, out);
    else if (context->arch != ARCH_OTHER)
        read_x86_pti_flag(context->snapshot, out);

    SCOPED(mem_free)
    char *line = evidence_log_line(context->snapshot, "page tables isolation: enabled");
    if (line && out->state == STATE_UNKNOWN)
        finding_set(out, STATE_ON, "kernel log: %s", line);
    if (out->state == STATE_ON && out->exposure == EXPOSURE_NOT_AFFECTED)
        text_assign(&out->mode, "forced");
}

void read_v1(const struct reading_context *context, struct finding *out)
{
    const struct snapshot *snapshot = context->snapshot;
    const char *raw = read_file(context, out);

    /* Only the swapgs barriers have a switch. */
    out->fixed = raw && !strstr(raw, "swapgs");
    /* The kernel names them even where it leaves them out, since SMAP suffices. */
    if (raw && !out->fixed && evidence_cpu_flag(snapshot, "fsgsbase") == ANSWER_NO &&
        evidence_cpu_flag(snapshot, "smap") == ANSWER_YES &&
        text_equal(evidence_vulnerability(snapshot, "meltdown"), "Not affected"))
        finding_set_idle(out, "smap");
}

void read_ssbd(const struct reading_context *context, struct finding *out)
{
    const char *raw = read_file(context, out);
    const char *task = evidence_file(context->snapshot, KEY_TASK);

    if (!raw) {
        finding_from_knob(context, out);
        /* Older kernels follow spec_store_bypass_disable=on even so, and tell only the process. */
        if (out->exposure == EXPOSURE_NOT_AFFECTED &&
            task_inherited(context->snapshot, SWITCH_STORE_BYPASS) == TASK_ALWAYS_ON) {
            finding_set(out, STATE_ON, "%s, but processes are globally mitigated", out->evidence);
            text_assign(&out->mode, "forced");
        }
        return;
    }
    text_assign(&out->mode, "");
    if (out->state != STATE_ON || !strstr(raw, "via prctl"))
        return;
    /* arm64 keeps this wording under ssbd=force-on, and then tells a process "not affected". */
    if (context->arch == ARCH_ARM64 && evidence_has_parameter(context->snapshot, "ssbd=force-on")) {
        out->inferred = !task || task_position(task, SWITCH_STORE_BYPASS) != TASK_NOT_AFFECTED;
        finding_set(out, STATE_ON, "spec_store_bypass: %s; ssbd=force-on", raw);
        return;
    }
    out->state = STATE_OPT_IN;
    text_assign(&out->mode, strstr(raw, "seccomp") ? "prctl and seccomp" : "prctl");
}

/* PTE inversion is always there and costs nothing; the switch is for the flush on VM entry. */
void read_l1tf(const struct reading_context *context, struct finding *out)
{
    const char *raw = read_file(context, out);

    if (!raw || out->state != STATE_ON)
        return;
    if (strstr(raw, "cache flushes")) {
        text_assign(&out->mode, strstr(raw, "conditional") ? "conditional flush" : "flush");
    } else if (strstr(raw, "VMX: vulnerable") || strstr(raw, "VMX vulnerable") ||
               strstr(raw, "L1D vulnerable")) {
        out->state = STATE_OFF;
        out->exposure = EXPOSURE_VULNERABLE;
        text_assign(&out->mode, "");
    } else {
        if (!strstr(raw, "VMX"))
            finding_set(out, STATE_OFF, "%s; kvm_intel is not loaded", out->evidence);
        finding_set_idle(out, NULL);
    }
}

void read_multihit(const struct reading_context *context, struct finding *out)
{
    const char *raw = read_file(context, out);

    if (!finding_from_knob(context, out) && raw &&
        (strstr(raw, "VMX ") || text_starts(raw, "Processor")))
        finding_set_idle(out, NULL);
    else
        finding_needs_kvm(context, out);
}

static bool file_says(const struct reading_context *context, const char *name, const char *part)
{
    const char *raw = evidence_vulnerability(context->snapshot, name);

    return raw && strcasestr(raw, part);
}

/* Whether the last such parameter lists the option: "retbleed=ibpb,nosmt" has "ibpb". */
static bool has_option(const struct reading_context *context, const char *name, const char *option)
{
    SCOPED(mem_free) char *value = evidence_parameter(context->snapshot, name);
    SCOPED(strlist_release) struct strlist options = {0};

    strlist_split(&options, value ? value : "", ",");
    return strlist_find(&options, option, NULL);
}

static bool safe_ret_runs(const struct reading_context *context)
{
    return file_says(context, "spec_rstack_overflow", "safe RET") &&
           !file_says(context, "spec_rstack_overflow", "no safe RET");
}

/* The kernel has one return thunk, and its is the last to choose it. The other's file does not
 * tell. */
static void yield_thunk_to_its(const struct reading_context *context, struct finding *out)
{
    if (out->state == STATE_ON &&
        (strcasestr(out->mode, "Safe RET") || text_starts(out->mode, "untrained")) &&
        file_says(context, "indirect_target_selection", "thunks"))
        text_assign(&out->mode, "untraining only; its has replaced the return thunk");
}

/* It has no mechanism that is its alone, so the parameters tell which row brought the one in use.
 */
void read_retbleed(const struct reading_context *context, struct finding *out)
{
    const char *raw = read_file(context, out);

    if (!raw || out->state != STATE_ON)
        return;
    if (text_equal(out->mode, "Enhanced IBRS") ||
        (text_equal(out->mode, "IBRS") && has_option(context, "spectre_v2", "ibrs")))
        finding_set_idle(out, "ibrs");
    else if (text_equal(out->mode, "Stuffing") && !has_option(context, "retbleed", "stuff") &&
             has_option(context, "indirect_target_selection", "stuff"))
        finding_set_idle(out, "its");
    /* Safe RET replaces its thunk, which leaves only the STIBP that it turns on. */
    else if (!strstr(raw, "with STIBP") &&
             ((text_starts(out->mode, "untrained") && safe_ret_runs(context)) ||
              (text_equal(out->mode, "IBPB") && !has_option(context, "retbleed", "ibpb") &&
               has_option(context, "spec_rstack_overflow", "ibpb"))))
        finding_set_idle(out, "srso");
    yield_thunk_to_its(context, out);
}

void read_its(const struct reading_context *context, struct finding *out)
{
    if (read_file(context, out) && strstr(out->mode, "Stuffing") &&
        has_option(context, "retbleed", "stuff"))
        finding_set_idle(out, "retbleed");
}

void read_srso(const struct reading_context *context, struct finding *out)
{
    if (!read_file(context, out))
        return;
    /* "Mitigation: microcode" is the older wording of "Vulnerable: Microcode, no safe RET". */
    if (text_starts(out->mode, "microcode")) {
        out->exposure = EXPOSURE_VULNERABLE;
        out->state = STATE_OFF;
        text_assign(&out->mode, "");
    } else if (text_equal(out->mode, "SMT disabled")) {
        finding_set_idle(out, "nosmt");
    } else if (text_equal(out->mode, "IBPB on context switch")) {
        finding_set_idle(out, "ibpb");
        out->fixed = false;
    } else if (text_equal(out->mode, "IBPB") && has_option(context, "retbleed", "ibpb")) {
        finding_set_idle(out, "retbleed");
    } else if (strstr(out->mode, "VMEXIT") || text_equal(out->mode, "Reduced Speculation")) {
        finding_needs_kvm(context, out);
    }
    yield_thunk_to_its(context, out);
}

void read_tsa(const struct reading_context *context, struct finding *out)
{
    const char *raw = read_file(context, out);

    if (raw && strstr(raw, "attempted") &&
        evidence_cpu_flag(context->snapshot, "hypervisor") == ANSWER_NO) {
        finding_set(out, STATE_OFF, "tsa: %s; without the microcode only a guest attempts it", raw);
        out->inferred = out->fixed = true;
        text_assign(&out->mode, "");
    } else if (text_ends(out->mode, " VM")) {
        finding_needs_kvm(context, out);
        out->fixed = false;
    } else if (strstr(out->mode, "user/kernel") && evidence_lacks_kvm(context->snapshot)) {
        /* Without guests that is all of it. */
        text_assign(&out->mode, out->row->x86.mode);
    }
}

void read_vmscape(const struct reading_context *context, struct finding *out)
{
    read_file(context, out);
    if (text_equal(out->mode, "IBPB on VMEXIT"))
        finding_set_idle(out, file_says(context, "retbleed", "IBPB") ? "retbleed" : "srso");
    else
        finding_needs_kvm(context, out);
}

void read_l1d_flush(const struct reading_context *context, struct finding *out)
{
    const struct snapshot *snapshot = context->snapshot;
    SCOPED(mem_free) char *line = evidence_log_line(snapshot, "Conditional flush on switch_mm");

    if (line)
        finding_set(out, STATE_OPT_IN, "kernel log: %s", line);
    else if (evidence_log_is_whole(snapshot))
        finding_set(out, STATE_OFF, "the boot log does not announce it");
    else if (evidence_file(snapshot, PATH_CMDLINE) &&
             !evidence_has_parameter(snapshot, "l1d_flush=on"))
        finding_set(out, STATE_OFF, "the command line lacks l1d_flush=on");
    else
        finding_set(out, STATE_UNKNOWN, "no boot log");
}

void read_nosmt(const struct reading_context *context, struct finding *out)
{
    const char *control = evidence_file(context->snapshot, PATH_SMT_CONTROL);
    const char *active = evidence_file(context->snapshot, PATH_SMT_ACTIVE);

    if (!control) {
        finding_set(out, STATE_UNKNOWN, "smt/control: %s",
                    evidence_why_not(context->snapshot, PATH_SMT_CONTROL));
        return;
    }

    const bool off = text_equal(control, "off") || text_equal(control, "forceoff");
    finding_set(out, off ? STATE_ON : STATE_OFF, "smt/control: %s; smt/active: %s", control,
                active ? active : "missing");
    if (!off && (text_starts(control, "not") || text_equal(active, "0"))) {
        out->exposure = EXPOSURE_NOT_AFFECTED;
        out->fixed = true;
    }
}

void read_notsx(const struct reading_context *context, struct finding *out)
{
    const struct snapshot *snapshot = context->snapshot;
    const char *taa = evidence_vulnerability(snapshot, "tsx_async_abort");
    const enum answer has_tsx = evidence_cpu_flag(snapshot, "rtm");

    if (taa && strstr(taa, "TSX disabled")) {
        finding_set(out, STATE_ON, "tsx_async_abort: %s", taa);
        out->exposure = EXPOSURE_MITIGATED;
    } else if (has_tsx == ANSWER_YES) {
        finding_set(out, STATE_OFF, "cpuinfo has the flag rtm");
    } else if (has_tsx == ANSWER_UNKNOWN) {
        finding_set(out, STATE_UNKNOWN, "cpuinfo's flags are not known");
    } else if (evidence_cpu_is_intel(snapshot) && evidence_has_parameter(snapshot, "tsx=off")) {
        finding_set(out, STATE_ON, "the command line has tsx=off, and cpuinfo lacks the flag rtm");
    } else {
        finding_set(out, STATE_OFF,
                    "cpuinfo lacks the flag rtm, and the kernel reports no TSX that it turned off");
        out->exposure = EXPOSURE_NOT_AFFECTED;
    }
}
