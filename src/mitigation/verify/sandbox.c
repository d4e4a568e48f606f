#include "mitigation/verify/sandbox.h"

#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/evidence.h"
#include "mitigation/state/state.h"
#include "mitigation/state/task.h"
#include "protocol/task_state.h"

enum state added_filter(const struct recipe *recipe, enum process_switch which,
                        const struct snapshot *seen, const char *task_state)
{
    const enum process_switch other =
        which == SWITCH_SECCOMP ? SWITCH_SECCOMP_ARGS : SWITCH_SECCOMP;
    const char *inherited = evidence_file(seen, KEY_TASK);
    const enum task_position position = task_position(task_state, SWITCH_SECCOMP);
    const long others = recipe->switches[other] == SWITCH_ON;

    if (position != TASK_FORCED)
        return position == TASK_OFF ? STATE_OFF : STATE_UNKNOWN;
    if (task_inherited(seen, SWITCH_SECCOMP) == TASK_OFF && !others)
        return STATE_ON;
    if (!inherited || task_filter_count(inherited) < 0 || task_filter_count(task_state) < 0)
        return STATE_UNKNOWN;
    return task_filter_count(task_state) > task_filter_count(inherited) + others ? STATE_ON
                                                                                 : STATE_OFF;
}

static enum state seen_state(const struct recipe *recipe, const struct finding *finding,
                             const struct snapshot *seen, const char *task_state)
{
    const enum process_switch which = finding->row->process_switch;

    if (which == SWITCH_SECCOMP_ARGS) {
        const enum state state = added_filter(recipe, which, seen, task_state);

        /* Nothing shows whether a filter of the program's own reads arguments. */
        return state == STATE_ON && recipe->switches[which] != SWITCH_ON ? STATE_UNKNOWN : state;
    }
    const enum task_position position = task_position(task_state, which);
    if (position == TASK_OFF && which == SWITCH_CORE_SCHED &&
        strstr(task_state, TASK_COOKIE_HIDDEN))
        return STATE_UNKNOWN;
    if (position == TASK_UNKNOWN)
        return finding->state == STATE_OFF ? STATE_OFF : STATE_UNKNOWN;
    return task_is_protected(position) ? STATE_ON : STATE_OFF;
}

bool sandbox_verify(const struct recipe *recipe, const struct finding *finding,
                    const struct snapshot *seen, const char *task_state, struct proofs *proofs,
                    struct error *err)
{
    const struct mitigation *row = finding->row;
    const enum state state = seen_state(recipe, finding, seen, task_state);
    const char *action = strmap_get(&recipe->actions, row->id);
    SCOPED(mem_free)
    char *evidence = finding->state == STATE_OFF && state == STATE_OFF
                         ? text_copy(finding->evidence)
                         : task_evidence(task_state, row->process_switch);
    enum state wanted = wanted_state(&recipe->settings, row->id);

    /* A variant that leaves it alone stands for what processes inherit. */
    if (wanted == STATE_UNKNOWN)
        wanted = finding->state == STATE_ON ? STATE_ON : STATE_OFF;
    if (state == STATE_UNKNOWN || state == wanted) {
        proofs_add(proofs, row->id, state_name(wanted), "process", action ? action : "", evidence,
                   state == wanted);
        return true;
    }
    error_record(err, ERROR_STATE, "%s should be %s in the measured process, but is not (%s)",
                 row->id, state_name(wanted), evidence);
    if (finding->state == STATE_OFF)
        return false;
    if (row->process_switch == SWITCH_SHADOW_STACK && wanted == STATE_ON)
        return error_hint(err, "Only glibc 2.39 or later turns it on. A static or setuid program "
                               "goes without, as does one that is started with a new environment.");
    return error_hint(err, "A program that sets up its own sandbox overrides a process switch.");
}

bool recipe_verify_sandboxes_exist(const struct recipe *recipe, const struct snapshot *seen,
                                   struct error *err)
{
    for (size_t i = 0; i < recipe->settings.count; i++) {
        const struct mitigation *row = catalogue_find(recipe->settings.items[i].key);
        SCOPED(finding_release) struct finding finding = {0};

        if (!switch_is_sandbox(row->process_switch) ||
            recipe->switches[row->process_switch] != SWITCH_ON)
            continue;
        finding_read(seen, row, &finding);
        if (finding.state == STATE_OFF)
            return error_set(err, ERROR_STATE, "cannot switch %s on in variant '%s': %s", row->id,
                             recipe->goal->name, finding.evidence);
    }
    return true;
}

static void explain_sandbox(const struct recipe *recipe, const struct mitigation *row,
                            struct error *err)
{
    static const char *const limits[PROCESS_SWITCH_COUNT] = {
        [SWITCH_SECCOMP_ARGS] = "A call that the profile denies fails, or kills with SIGSYS",
        [SWITCH_LANDLOCK] = "Landlock lets no process mount, or trace or look into one outside",
        [SWITCH_SHADOW_STACK] = "Code that is not made for a shadow stack dies of SIGSEGV",
    };
    const enum process_switch which = row->process_switch;

    if (row->has_process_switch && limits[which] && recipe->switches[which] == SWITCH_ON)
        error_add_line(err, "It ran with %s on: %s. %s.", row->id,
                       strmap_get(&recipe->actions, row->id), limits[which]);
}

void recipe_explain_failure(const struct recipe *recipe, const struct snapshot *seen,
                            struct error *err)
{
    SCOPED(finding_release) struct finding flush = {0};

    if (err->kind != ERROR_FAILED)
        return;
    for (size_t i = 0; i < catalogue_count(); i++)
        explain_sandbox(recipe, catalogue_at(i), err);
    /* Any process of the workload may have asked, and its parent may tell of the death in any way.
     */
    finding_read(seen, catalogue_find("l1d_flush"), &flush);
    if (text_equal(evidence_file(seen, PATH_SMT_ACTIVE), "1") &&
        (flush.state == STATE_OPT_IN ||
         (flush.state == STATE_UNKNOWN && evidence_has_parameter(seen, "l1d_flush=on"))))
        error_add_line(err, "This kernel has l1d_flush=on, and SMT is active. It kills a process "
                            "that asked for the flush with SIGBUS (status 135 in a shell) when it "
                            "runs on a core with two threads. Add --set nosmt=on, or give --cpus "
                            "only cores whose sibling is offline.");
}
