#include "mitigation/state/task.h"
#include "base/text.h"
#include "mitigation/snapshot/evidence.h"
#include "mitigation/switch/switches.h"
#include "mitigation/verify/sandbox.h"

static bool contradicted(const char *id, enum state wanted, const char *evidence, struct error *err)
{
    error_record(err, ERROR_STATE, "%s should be %s in the measured process, but is not (%s)", id,
                 state_name(wanted), evidence);
    return error_hint(err, "A program that sets its own speculation controls or seccomp filters "
                           "overrides a process switch; so does a boot parameter.");
}

static bool verify(const struct recipe *recipe, const struct snapshot *seen, const char *task_state,
                   const char *id, struct proofs *proofs, struct error *err)
{
    SCOPED(finding_release) struct finding finding = {0};

    finding_read(seen, catalogue_find(id), &finding);
    if (switch_is_sandbox(finding.row->process_switch))
        return sandbox_verify(recipe, &finding, seen, task_state, proofs, err);

    const enum process_switch which = finding.row->process_switch;
    const enum task_position at_end = task_position(task_state, which);
    const enum task_position at_start = task_position_asked(task_state, which);
    const char *action = strmap_get(&recipe->actions, id);
    SCOPED(mem_free) char *evidence = task_evidence(task_state, which);
    enum state wanted = wanted_state(&recipe->settings, id);
    enum state state =
        at_end == TASK_UNKNOWN ? STATE_UNKNOWN : task_effective_state(&finding, at_end);

    if (which == SWITCH_SECCOMP &&
        (wanted == STATE_ON || (recipe->filter && finding.state != STATE_ON)))
        state = added_filter(recipe, which, seen, task_state);
    /* A variant that leaves a control alone stands for what processes inherit. */
    if (wanted == STATE_UNKNOWN && which != SWITCH_SECCOMP &&
        recipe->switches[which] == SWITCH_INHERIT)
        wanted = task_effective_state(&finding, task_inherited(seen, which));
    if (wanted == STATE_UNKNOWN)
        wanted = state;

    if (state != STATE_UNKNOWN && state != wanted)
        return contradicted(id, wanted,
                            task_is_protected(at_end) == (wanted == STATE_ON) &&
                                    which != SWITCH_SECCOMP
                                ? finding.evidence
                                : evidence,
                            err);
    if (state != STATE_UNKNOWN && at_start != TASK_UNKNOWN &&
        task_effective_state(&finding, at_start) != wanted)
        return contradicted(id, wanted, "prctl said otherwise when it started", err);
    proofs_add(proofs, id, state_name(wanted), process_switches.name, action ? action : "",
               evidence, state != STATE_UNKNOWN);
    return true;
}

/* What is on only for those who ask may be asked for by the measured program itself. */
static bool verify_expectation(const struct recipe *recipe, const struct snapshot *seen,
                               const char *task_state, const struct strpair *expected,
                               struct error *err)
{
    const struct mitigation *row = catalogue_find(expected->key);
    SCOPED(finding_release) struct finding finding = {0};

    if (!row || !row->has_process_switch || text_equal(expected->value, "opt-in"))
        return true;
    finding_read(seen, row, &finding);

    const enum task_position position = task_position(task_state, row->process_switch);
    if (finding.state != STATE_OPT_IN || position == TASK_UNKNOWN)
        return true;

    const enum state wanted = text_equal(expected->value, "on") ? STATE_ON : STATE_OFF;
    SCOPED(mem_free) char *evidence = task_evidence(task_state, row->process_switch);
    const enum state state = row->process_switch == SWITCH_SECCOMP
                                 ? added_filter(recipe, SWITCH_SECCOMP, seen, task_state)
                                 : task_effective_state(&finding, position);
    return state == wanted || state == STATE_UNKNOWN ||
           contradicted(row->id, wanted, evidence, err);
}

bool recipe_verify_task(const struct recipe *recipe, const struct snapshot *seen,
                        const char *task_state, struct proofs *proofs, struct error *err)
{
    const struct strmap *const lists[] = {&recipe->via, &recipe->watched};

    for (size_t l = 0; l < COUNT_OF(lists); l++) {
        for (size_t i = 0; i < lists[l]->count; i++) {
            const struct strpair *pair = &lists[l]->items[i];

            if (text_equal(pair->value, process_switches.name) &&
                !verify(recipe, seen, task_state ? task_state : "", pair->key, proofs, err))
                return false;
        }
    }
    for (size_t i = 0; task_state && i < recipe->goal->expect.count; i++) {
        if (!verify_expectation(recipe, seen, task_state, &recipe->goal->expect.items[i], err))
            return false;
    }
    return true;
}
