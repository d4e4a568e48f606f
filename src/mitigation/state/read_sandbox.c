/* Whether a process can have each sandbox: by the kernel's answers, or else its configuration. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/readers.h"
#include "mitigation/state/task.h"
#include "protocol/task_state.h"

static const char *task_of(const struct reading_context *context)
{
    const char *task = evidence_file(context->snapshot, KEY_TASK);

    return task ? task : "";
}

/* False if the machine was not asked. */
static bool answer_of(const struct reading_context *context, const char *key, long *out)
{
    SCOPED(mem_free) char *text = text_field(task_of(context), key);

    *out = text ? strtol(text, NULL, 10) : 0;
    return text != NULL;
}

static void rule_out(struct finding *out, const char *why)
{
    finding_set(out, STATE_OFF, "%s", why);
    out->fixed = true;
}

static void infer_from_config(const struct reading_context *context, struct finding *out)
{
    out->inferred = true;
    if (row_is_built(context->snapshot, out->row) == ANSWER_YES)
        finding_set(out, STATE_OPT_IN, "CONFIG_%s=y in %s", out->row->built_by[0],
                    kconfig_source(context->snapshot));
    else
        finding_set(out, STATE_UNKNOWN, "the kernel was not asked, nor is its configuration known");
}

void read_seccomp_args(const struct reading_context *context, struct finding *out)
{
    SCOPED(mem_free) char *words = task_evidence(task_of(context), SWITCH_SECCOMP);

    if (task_position(task_of(context), SWITCH_SECCOMP) != TASK_UNKNOWN)
        finding_set(out, STATE_OPT_IN, "%s", words);
    else if (strstr(task_of(context), "NoNewPrivs"))
        rule_out(out, "the kernel has no seccomp (CONFIG_SECCOMP_FILTER)");
    else
        infer_from_config(context, out);
}

void read_landlock(const struct reading_context *context, struct finding *out)
{
    const bool is_filtered = task_position(task_of(context), SWITCH_SECCOMP) == TASK_FORCED;
    long version;

    if (!answer_of(context, TASK_LANDLOCK_VERSION, &version))
        infer_from_config(context, out);
    else if (version > 0)
        finding_set(out, STATE_OPT_IN, "Landlock ABI %ld", version);
    else if (version == -EOPNOTSUPP)
        rule_out(out, "Landlock is built, but the kernel was booted without it in lsm=");
    else if (is_filtered)
        rule_out(out, "the kernel lacks Landlock, or an inherited seccomp filter refuses it");
    else
        rule_out(out, "the kernel lacks Landlock, which needs Linux 5.13 and "
                      "CONFIG_SECURITY_LANDLOCK");
}

void read_core_sched(const struct reading_context *context, struct finding *out)
{
    const enum task_position position = task_position(task_of(context), SWITCH_CORE_SCHED);
    const bool lacks_smt = text_equal(evidence_file(context->snapshot, PATH_SMT_ACTIVE), "0");
    SCOPED(mem_free) char *words = task_evidence(task_of(context), SWITCH_CORE_SCHED);
    long answer;
    const bool was_asked = answer_of(context, TASK_COOKIE, &answer);

    if (position == TASK_ON)
        finding_set(out, STATE_ON, "new processes inherit a cookie; %s", words);
    else if (position == TASK_OFF)
        finding_set(out, STATE_OPT_IN, "%s", words);
    else if (answer == -EINVAL && lacks_smt)
        rule_out(out, "no core runs two threads (SMT), and the kernel lacks CONFIG_SCHED_CORE");
    else if (answer == -EINVAL)
        rule_out(out, "the kernel lacks it: it needs Linux 5.14 and CONFIG_SCHED_CORE");
    else if (answer == -ENODEV || lacks_smt)
        rule_out(out, "no core runs two threads (SMT)");
    else if (was_asked)
        finding_set(out, STATE_UNKNOWN, "prctl(PR_SCHED_CORE): %s", strerror((int)-answer));
    else
        infer_from_config(context, out);
}

/* The kernel shows user_shstk only where it and the CPU both have them. */
void read_shstk(const struct reading_context *context, struct finding *out)
{
    const enum answer flag = evidence_cpu_flag(context->snapshot, "user_shstk");
    const bool is_built = strstr(task_of(context), TASK_FEATURES) ||
                          row_is_built(context->snapshot, out->row) == ANSWER_YES;
    long shell_took_one;

    if (flag == ANSWER_UNKNOWN)
        finding_set(out, STATE_UNKNOWN, "the CPU's flags are not known");
    else if (flag == ANSWER_NO && evidence_has_parameter(context->snapshot, "nousershstk"))
        rule_out(out, "the kernel was booted with nousershstk");
    else if (flag == ANSWER_NO && is_built)
        rule_out(out, "the CPU lacks shadow stacks, or a hypervisor hides them (no user_shstk)");
    else if (flag == ANSWER_NO)
        rule_out(out, "no user_shstk in cpuinfo: that needs a CPU with shadow stacks, and Linux "
                      "6.6 with CONFIG_X86_USER_SHADOW_STACK");
    else if (answer_of(context, TASK_SHELL_SHSTK, &shell_took_one) && !shell_took_one)
        finding_set(out, STATE_OPT_IN, "cpuinfo has user_shstk, but /bin/sh takes none when asked");
    else
        finding_set(out, STATE_OPT_IN, "cpuinfo has user_shstk");
}
