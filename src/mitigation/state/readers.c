#include "mitigation/state/readers.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/knob.h"
#include "mitigation/state/wording.h"

void finding_set(struct finding *out, enum state state, const char *fmt, ...)
{
    struct buf text = {0};
    va_list args;

    va_start(args, fmt);
    buf_vprintf(&text, fmt, args);
    va_end(args);
    free(out->evidence);
    out->evidence = buf_take(&text);
    out->state = state;
}

void finding_set_idle(struct finding *out, const char *covered_by)
{
    if (covered_by)
        finding_set(out, STATE_OFF, "%s; %s does its work", out->evidence, covered_by);
    out->state = STATE_OFF;
    out->fixed = out->idle = true;
    out->covered_by = covered_by;
    text_assign(&out->mode, "");
}

void finding_needs_kvm(const struct reading_context *context, struct finding *out)
{
    if (!evidence_lacks_kvm(context->snapshot) || out->state == STATE_UNKNOWN)
        return;
    finding_set(out, out->state, "%s; no KVM is loaded", out->evidence);
    if (out->state == STATE_ON)
        finding_set_idle(out, NULL);
    out->fixed = true;
}

const char *finding_open_file(const struct reading_context *context, struct finding *out)
{
    const char *name = out->row->file;
    SCOPED(mem_free) char *path = text_format(VULNERABILITY_DIR "/%s", name);
    const char *raw = evidence_file(context->snapshot, path);

    if (!raw) {
        finding_set(out, STATE_UNKNOWN, "%s: %s", name, evidence_why_not(context->snapshot, path));
        return NULL;
    }
    out->exposure = wording_exposure(raw);
    finding_set(out, out->exposure == EXPOSURE_NOT_AFFECTED ? STATE_OFF : STATE_UNKNOWN, "%s: %s",
                name, *raw ? raw : "empty");
    return out->state == STATE_UNKNOWN ? raw : NULL;
}

void finding_from_log(const struct reading_context *context, const char *part, struct finding *out)
{
    SCOPED(mem_free) char *line = evidence_log_line(context->snapshot, part);

    if (line)
        finding_set(out, STATE_ON, "kernel log: %s", line);
    else if (evidence_log_is_whole(context->snapshot))
        finding_set(out, STATE_OFF, "the boot log does not announce it");
    else
        finding_set(out, STATE_UNKNOWN, "no boot log");
}

bool finding_from_knob(const struct reading_context *context, struct finding *out)
{
    const char *path = evidence_knob_path(context->snapshot, out->row);

    if (!path)
        return false;

    const char *value = evidence_file(context->snapshot, path);
    SCOPED(mem_free) char *mode = text_format("set to %s", value);

    finding_set(out, knob_state(out->row, value), "%s: %s", path, value);
    if (out->state != STATE_ON)
        text_assign(&out->mode, "");
    else if (!text_equal(value, "1") && !text_equal(value, "Y"))
        text_assign(&out->mode, mode);
    return true;
}

enum answer row_is_built(const struct snapshot *snapshot, const struct mitigation *row)
{
    enum answer built = ANSWER_YES;

    for (size_t i = 0; i < COUNT_OF(row->built_by) && row->built_by[i]; i++) {
        built = kconfig_enabled(snapshot, row->built_by[i]);
        if (built != ANSWER_NO)
            break;
    }
    return built;
}
