#include "agent/job/switches.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "agent/job/landlock.h"
#include "base/text.h"
#include "protocol/filter.h"
#include "protocol/sandbox_calls.h"

#if defined(__x86_64__)
#define NATIVE_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define NATIVE_ARCH AUDIT_ARCH_AARCH64
#else
#define NATIVE_ARCH 0 /* the filter then allows everything */
#endif

static bool set_speculation(unsigned long control, enum switch_position position)
{
    if (position == SWITCH_INHERIT)
        return true;

    const bool protect = position == SWITCH_ON;
    const int now = prctl(PR_GET_SPECULATION_CTRL, control, 0UL, 0UL, 0UL);
    const unsigned long protecting = PR_SPEC_DISABLE | PR_SPEC_FORCE_DISABLE;

    /* Where the kernel has decided for everyone, it refuses even a request that agrees. */
    if (now >= 0 && (((unsigned long)now & protecting) != 0) == protect)
        return true;
    return prctl(PR_SET_SPECULATION_CTRL, control, protect ? PR_SPEC_DISABLE : PR_SPEC_ENABLE, 0UL,
                 0UL) == 0;
}

#define REFUSE(number)                                 \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1), \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)

/* It refuses only calls that no benchmark makes, so the work stays the same. */
static bool install_filter(void)
{
    static struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, NATIVE_ARCH, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        REFUSE(SYS_kexec_load),
        REFUSE(SYS_init_module),
        REFUSE(SYS_delete_module),
        REFUSE(SYS_swapon),
        REFUSE(SYS_swapoff),
        REFUSE(SYS_acct),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    return filter_install(&(struct filter){rules, COUNT_OF(rules)}, 0) == 0;
}

static bool take_cookie(struct sandbox_signs *signs)
{
    uint64_t cookie = 0;

    if (core_cookie_create() != 0)
        return false;
    /* Early in a boot the kernel has no key to hash it with, and shows 0. */
    signs->cookie_is_hidden = core_cookie_get(0, &cookie) == 0 && cookie == 0;
    return true;
}

const char *switches_apply(const struct job *job, const char *outsider, struct sandbox_signs *signs)
{
    const enum switch_position *const at = job->switches;
    /* These need no_new_privs. Both sides get it, so that the sandbox is all that differs. */
    const bool gives_up_privileges = at[SWITCH_SECCOMP] != SWITCH_INHERIT ||
                                     at[SWITCH_SECCOMP_ARGS] != SWITCH_INHERIT ||
                                     at[SWITCH_LANDLOCK] != SWITCH_INHERIT;

    if (!set_speculation(PR_SPEC_STORE_BYPASS, at[SWITCH_STORE_BYPASS]))
        return "the store bypass prctl";
    if (!set_speculation(PR_SPEC_INDIRECT_BRANCH, at[SWITCH_INDIRECT_BRANCH]))
        return "the indirect branch prctl";
    if (at[SWITCH_CORE_SCHED] == SWITCH_ON && !take_cookie(signs))
        return "a core-scheduling cookie, which needs SMT and CONFIG_SCHED_CORE";
    if (gives_up_privileges && prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) != 0)
        return "no_new_privs";
    if (!landlock_apply(at[SWITCH_LANDLOCK] == SWITCH_ON, outsider, &signs->domain))
        return "the Landlock rule set, which needs CONFIG_SECURITY_LANDLOCK and landlock in lsm=";
    return at[SWITCH_SECCOMP] == SWITCH_ON && !install_filter() ? "the seccomp filter" : NULL;
}

char *switches_tunables(const char *value, bool shadow_stack)
{
    SCOPED(strlist_release) struct strlist tunables = {0};
    struct buf out = {0};
    const char *capabilities = "";

    /* Of a tunable that is named twice only the last counts, so the user's list is taken over. */
    strlist_split(&tunables, value ? value : "", ":");
    buf_puts(&out, TUNABLES_VARIABLE "=");
    for (size_t i = 0; i < tunables.count; i++) {
        if (text_starts(tunables.items[i], TUNABLE_HWCAPS))
            capabilities = tunables.items[i] + strlen(TUNABLE_HWCAPS);
        else if (!text_starts(tunables.items[i], TUNABLE_SHSTK))
            buf_printf(&out, "%s:", tunables.items[i]);
    }
    buf_printf(&out, TUNABLE_HWCAPS "%s%s%s:" TUNABLE_SHSTK "%s", capabilities,
               *capabilities ? "," : "", shadow_stack ? "SHSTK" : "-SHSTK",
               shadow_stack ? "on" : "off");
    return buf_take(&out);
}
