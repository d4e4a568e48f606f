#include "base/text.h"
#include "mitigation/snapshot/evidence.h"
#include "mitigation/state/task.h"
#include "mitigation/switch/sandbox.h"

static bool exists(const struct planning *planning, const struct mitigation *row)
{
    (void)planning;
    return row->has_process_switch;
}

/* Whether setting the control changes this very mitigation. */
static bool moves(const struct planning *planning, const struct finding *finding)
{
    const enum process_switch which = finding->row->process_switch;
    const enum task_position position = task_inherited(planning->found, which);

    if (which == SWITCH_SECCOMP)
        return position != TASK_UNKNOWN;
    return (position == TASK_OFF || position == TASK_ON) &&
           (which == SWITCH_STORE_BYPASS || finding->state == STATE_OPT_IN);
}

static bool explain_shared_prctl(const struct planning *planning, const struct finding *finding,
                                 struct error *err)
{
    const bool is_ibpb = text_equal(finding->row->id, "ibpb");
    const struct finding *other = state_find(&planning->state, is_ibpb ? "stibp" : "ibpb");
    SCOPED(mem_free) char *state = finding_describe(finding);

    if (other && other->state == STATE_OPT_IN)
        return error_set(err, ERROR_STATE,
                         "on this machine the indirect-branch prctl changes only %s; %s stays %s "
                         "(%s). Ask for %s instead",
                         other->row->id, finding->row->id, state, finding->evidence,
                         other->row->id);
    return error_set(err, ERROR_STATE,
                     "the kernel does not say what the indirect-branch prctl changes (%s)",
                     finding->evidence);
}

static bool explain_stuck(const struct planning *planning, const struct finding *finding,
                          struct error *err)
{
    const enum process_switch which = finding->row->process_switch;
    const char *task = evidence_file(planning->found, KEY_TASK);
    SCOPED(mem_free) char *words = task_evidence(task ? task : "", which);

    switch (task_inherited(planning->found, which)) {
    case TASK_UNKNOWN:
        return error_set(err, ERROR_STATE, "this kernel has no such switch for a process (%s)",
                         words);
    case TASK_NOT_AFFECTED:
        if (finding->state != STATE_ON)
            return error_set(err, ERROR_STATE, "this CPU is not affected (%s)", words);
        /* fall through */
    case TASK_ALWAYS_ON:
        return error_set(err, ERROR_STATE,
                         "the kernel was booted with it on for every process (%s)", words);
    case TASK_ALWAYS_OFF:
        return error_set(err, ERROR_STATE,
                         "it is off for every process: the kernel was booted so, or the CPU lacks "
                         "the control (%s)",
                         words);
    case TASK_FORCED:
        return error_set(err, ERROR_STATE,
                         "ktoll inherited it, and no process can turn it off again (%s). A "
                         "container's or service's seccomp profile does that: run outside it, or "
                         "with docker's --security-opt seccomp=unconfined",
                         words);
    default:
        return explain_shared_prctl(planning, finding, err);
    }
}

static bool reaches(const struct planning *planning, const struct finding *finding, bool on,
                    struct error *err)
{
    const enum process_switch which = finding->row->process_switch;
    const enum task_position position = task_inherited(planning->found, which);

    if (switch_is_sandbox(which))
        return sandbox_reaches(planning, finding, on, err);
    if (position != TASK_UNKNOWN &&
        task_effective_state(finding, position) == (on ? STATE_ON : STATE_OFF))
        return true;
    return (moves(planning, finding) && position != TASK_FORCED) ||
           explain_stuck(planning, finding, err);
}

static const char *shared_prctl_reach(const struct planning *planning)
{
    const struct finding *ibpb = state_find(&planning->state, "ibpb");
    const struct finding *stibp = state_find(&planning->state, "stibp");

    if (!ibpb || ibpb->state != STATE_OPT_IN)
        return "STIBP only";
    if (!stibp || stibp->state == STATE_UNKNOWN)
        return "IBPB, and perhaps STIBP";
    return stibp->state == STATE_OPT_IN ? "IBPB and STIBP" : "IBPB only";
}

static void describe(const struct planning *planning, const struct mitigation *row, bool on,
                     struct recipe *recipe)
{
    const char *value = on ? "PR_SPEC_DISABLE" : "PR_SPEC_ENABLE";

    if (row->process_switch == SWITCH_STORE_BYPASS) {
        strmap_setf(&recipe->actions, row->id, "prctl(PR_SPEC_STORE_BYPASS, %s)", value);
    } else if (row->process_switch == SWITCH_INDIRECT_BRANCH) {
        const char *reach = shared_prctl_reach(planning);

        strmap_setf(&recipe->actions, row->id, "prctl(PR_SPEC_INDIRECT_BRANCH, %s): %s", value,
                    reach);
        if (!text_ends(reach, "only"))
            notes_add(planning->notes, "shared-prctl",
                      "Here the prctl for %s switches %s: the cost is theirs together.", row->id,
                      reach);
    } else {
        strmap_set(&recipe->actions, row->id, on ? "a seccomp filter" : "no seccomp filter");
        if (task_inherited(planning->found, SWITCH_SECCOMP) == TASK_FORCED)
            notes_add(planning->notes, "seccomp-inherited",
                      "Every variant inherits a seccomp filter, so seccomp=on shows only what one "
                      "more costs.");
    }
}

static bool apply(const struct planning *planning, const struct strmap *wanted,
                  struct recipe *recipe, struct error *err)
{
    for (size_t i = 0; i < wanted->count; i++) {
        const struct finding *finding = state_find(&planning->state, wanted->items[i].key);
        const bool on = text_equal(wanted->items[i].value, "on");
        const enum switch_position position = on ? SWITCH_ON : SWITCH_OFF;
        enum switch_position *slot = &recipe->switches[finding->row->process_switch];

        if (switch_is_sandbox(finding->row->process_switch)) {
            if (!sandbox_apply(planning, finding->row, on, recipe, err))
                return false;
            continue;
        }
        if (!moves(planning, finding)) {
            strmap_set(&recipe->actions, finding->row->id, "");
            continue;
        }
        if (*slot != SWITCH_INHERIT && *slot != position)
            return error_set(err, ERROR_STATE,
                             "ibpb and stibp are one prctl, which here switches both: they cannot "
                             "differ. Name only one of them");
        *slot = position;
        describe(planning, finding->row, on, recipe);
    }
    return true;
}

const struct switch_kind process_switches = {VIA_PROCESS, "process", "--via process",
                                             exists,      reaches,   apply};
