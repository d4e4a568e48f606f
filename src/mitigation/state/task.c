#include "mitigation/state/task.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "base/text.h"
#include "mitigation/snapshot/evidence.h"
#include "protocol/task_state.h"

static const struct {
    const char *status, *answer;
} keys[PROCESS_SWITCH_COUNT] = {
    [SWITCH_STORE_BYPASS] = {"Speculation_Store_Bypass", "Prctl_Store_Bypass"},
    [SWITCH_INDIRECT_BRANCH] = {"SpeculationIndirectBranch", "Prctl_Indirect_Branch"},
    [SWITCH_SECCOMP] = {"Seccomp", NULL},
    [SWITCH_SECCOMP_ARGS] = {"Seccomp", NULL},
    [SWITCH_LANDLOCK] = {TASK_DOMAIN, NULL},
    [SWITCH_CORE_SCHED] = {TASK_COOKIE, NULL},
    [SWITCH_SHADOW_STACK] = {TASK_FEATURES, NULL},
};

/* The indirect-branch words describe the speculation, so "disabled" is the protected state. */
static const struct {
    const char *words;
    enum task_position position;
} statuses[] = {
    {"not vulnerable", TASK_NOT_AFFECTED},
    {"vulnerable", TASK_ALWAYS_OFF},
    {"globally mitigated", TASK_ALWAYS_ON},
    {"thread vulnerable", TASK_OFF},
    {"thread mitigated", TASK_ON},
    {"thread force mitigated", TASK_FORCED},
    {"not affected", TASK_NOT_AFFECTED},
    {"always enabled", TASK_ALWAYS_OFF},
    {"always disabled", TASK_ALWAYS_ON},
    {"conditional enabled", TASK_OFF},
    {"conditional disabled", TASK_ON},
    {"conditional force disabled", TASK_FORCED},
    {"0", TASK_OFF},
    {"1", TASK_FORCED},
    {"2", TASK_FORCED},
};

static char *answer_text(const char *task_state, enum process_switch which)
{
    return keys[which].answer ? text_field(task_state, keys[which].answer) : NULL;
}

enum task_position task_position_asked(const char *task_state, enum process_switch which)
{
    SCOPED(mem_free) char *text = answer_text(task_state, which);

    switch (text && *text ? strtol(text, NULL, 10) : -EINVAL) {
    case PR_SPEC_NOT_AFFECTED:
        return TASK_NOT_AFFECTED;
    case PR_SPEC_ENABLE:
        return TASK_ALWAYS_OFF;
    case PR_SPEC_DISABLE:
        return TASK_ALWAYS_ON;
    case PR_SPEC_PRCTL | PR_SPEC_ENABLE:
    case PR_SPEC_PRCTL | PR_SPEC_DISABLE_NOEXEC: /* the measured program comes after an exec */
        return TASK_OFF;
    case PR_SPEC_PRCTL | PR_SPEC_DISABLE:
        return TASK_ON;
    case PR_SPEC_PRCTL | PR_SPEC_FORCE_DISABLE:
        return TASK_FORCED;
    default:
        return TASK_UNKNOWN;
    }
}

static enum task_position sandbox_position(enum process_switch which, const char *status)
{
    if (!status || *status == '-')
        return TASK_UNKNOWN;
    if (which == SWITCH_SHADOW_STACK)
        return words_contain(status, "shstk") ? TASK_ON : TASK_OFF;
    if (text_equal(status, which == SWITCH_LANDLOCK ? "none" : "0"))
        return TASK_OFF;
    /* Only a tracer can see whether a filter reads arguments. */
    return which == SWITCH_SECCOMP_ARGS ? TASK_UNKNOWN : TASK_ON;
}

enum task_position task_position(const char *task_state, enum process_switch which)
{
    SCOPED(mem_free) char *status = text_field(task_state, keys[which].status);

    if (switch_is_sandbox(which))
        return sandbox_position(which, status);
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        if (text_equal(status, statuses[i].words))
            return statuses[i].position;
    }
    return task_position_asked(task_state, which);
}

bool task_is_protected(enum task_position position)
{
    return position == TASK_ALWAYS_ON || position == TASK_ON || position == TASK_FORCED;
}

long task_filter_count(const char *task_state)
{
    SCOPED(mem_free) char *count = text_field(task_state, "Seccomp_filters");

    return count ? strtol(count, NULL, 10) : -1;
}

char *task_evidence(const char *task_state, enum process_switch which)
{
    SCOPED(mem_free) char *status = text_field(task_state, keys[which].status);
    SCOPED(mem_free) char *answer = answer_text(task_state, which);

    if (which == SWITCH_LANDLOCK)
        return text_copy(!status ? "the process could not look into the agent even without Landlock"
                         : text_equal(status, "none")
                             ? "the process may look into the agent"
                             : "once restricted, the process was refused a look into the agent");
    if (which == SWITCH_SHADOW_STACK && status && !*status)
        return text_copy(TASK_FEATURES " is empty");
    if (status && (which == SWITCH_SECCOMP || which == SWITCH_SECCOMP_ARGS) &&
        task_filter_count(task_state) >= 0)
        return text_format("Seccomp: %s, Seccomp_filters: %ld", status,
                           task_filter_count(task_state));
    if (status)
        return text_format("%s: %s", keys[which].status, status);
    if (answer && answer[0] != '-')
        return text_format("PR_GET_SPECULATION_CTRL answered %s", answer);
    return text_format("the kernel gives no %s line", keys[which].status);
}

enum state task_effective_state(const struct finding *finding, enum task_position position)
{
    /* One control stands for IBPB and STIBP, so only the machine's finding tells them apart. */
    const bool shared = finding->row->process_switch == SWITCH_INDIRECT_BRANCH;
    const bool silent = position == TASK_UNKNOWN || position == TASK_NOT_AFFECTED;

    if (!finding->row->has_process_switch || ((shared || silent) && finding->state != STATE_OPT_IN))
        return finding->state == STATE_UNKNOWN && position == TASK_NOT_AFFECTED ? STATE_OFF
                                                                                : finding->state;
    if (position == TASK_UNKNOWN)
        return STATE_UNKNOWN;
    return task_is_protected(position) ? STATE_ON : STATE_OFF;
}

enum task_position task_inherited(const struct snapshot *snapshot, enum process_switch which)
{
    const char *task_state = evidence_file(snapshot, KEY_TASK);

    return task_state ? task_position(task_state, which) : TASK_UNKNOWN;
}
