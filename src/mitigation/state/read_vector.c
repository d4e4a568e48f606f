/* An attack vector is on where the kernel chooses its mitigations with that attack in mind. */
#include <string.h>

#include "base/text.h"
#include "kernel/cmdline.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/readers.h"
#include "mitigation/state/vectors.h"

static void infer(const struct snapshot *snapshot, struct finding *out)
{
    SCOPED(strlist_release) struct strlist words = {0};
    const unsigned vector = out->row->vectors;
    const enum answer has_kvm =
        vector & VECTORS_GUEST ? kconfig_enabled(snapshot, "KVM") : ANSWER_YES;

    cmdline_split(evidence_file(snapshot, PATH_CMDLINE), &words);

    const struct umbrella umbrella = umbrella_of(&words);
    if (has_kvm == ANSWER_NO)
        finding_set(out, STATE_OFF, "CONFIG_KVM is not set in %s", kconfig_source(snapshot));
    else if (umbrella.vectors_off & vector)
        finding_set(out, STATE_OFF, "mitigations= on the command line turns it off");
    else if (evidence_file(snapshot, PATH_CMDLINE))
        finding_set(out, STATE_ON, "the command line leaves it on");
    else
        finding_set(out, STATE_UNKNOWN, "neither the boot log nor the command line is known");
    if (out->state == STATE_ON && vector == VECTOR_CROSS_THREAD && umbrella.nosmt)
        text_assign(&out->mode, "nosmt");
    out->inferred = true;
}

/* "Enabled attack vectors: user_kernel, guest_host, SMT mitigations: auto". Another message can
 * cut the line short, and then only the vectors that it does list are certain. */
static enum state logged_state(const char *line, const struct mitigation *row)
{
    if (row->vectors != VECTOR_CROSS_THREAD && strstr(line, row->id))
        return STATE_ON;
    if (text_ends(line, "SMT mitigations: off"))
        return STATE_OFF;
    if (!text_ends(line, "SMT mitigations: auto") && !text_ends(line, "SMT mitigations: on"))
        return STATE_UNKNOWN;
    return row->vectors == VECTOR_CROSS_THREAD ? STATE_ON : STATE_OFF;
}

void read_vector(const struct reading_context *context, struct finding *out)
{
    const struct snapshot *snapshot = context->snapshot;
    const enum answer exists = vectors_exist(snapshot);

    if (exists != ANSWER_YES) {
        SCOPED(mem_free) char *why = vectors_missing(evidence_file(snapshot, KEY_RELEASE));

        finding_set(out, STATE_UNKNOWN, "%s", why);
        out->fixed = exists == ANSWER_NO;
        return;
    }
    infer(snapshot, out);

    SCOPED(mem_free) char *line = evidence_log_line(snapshot, LOG_VECTORS);
    const enum state logged = line ? logged_state(line, out->row) : STATE_UNKNOWN;
    const bool may_lack_kvm =
        logged == STATE_OFF && (out->row->vectors & VECTORS_GUEST) && !kconfig_source(snapshot);

    if (logged == STATE_UNKNOWN)
        return;
    if (out->state != STATE_UNKNOWN && out->state != logged && !may_lack_kvm) {
        finding_set(out, STATE_UNKNOWN, "%s, but the kernel's log says: %s", out->evidence, line);
        text_assign(&out->mode, "");
        return;
    }
    finding_set(out, logged, "kernel log: %s", line);
    out->inferred = false;
    if (out->row->vectors == VECTOR_CROSS_THREAD)
        text_assign(&out->mode, text_ends(line, ": on") ? "nosmt" : "");
}
