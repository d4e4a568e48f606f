#include "agent/job/switches.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#define NATIVE_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define NATIVE_ARCH AUDIT_ARCH_AARCH64
#else
#define NATIVE_ARCH 0 /* the filter then allows everything */
#endif

static bool set_speculation(unsigned long control, bool protect)
{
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
    const struct sock_fprog program = {.len = COUNT_OF(rules), .filter = rules};

    /* Without SPEC_ALLOW, kernels before 5.16 would force both speculation controls on too.
     * Those that do not know the flag have no such controls. */
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &program) == 0 ||
           (errno == EINVAL && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

bool switch_apply(enum process_switch which, enum switch_position position)
{
    const bool protect = position == SWITCH_ON;

    if (position == SWITCH_INHERIT)
        return true;
    if (which == SWITCH_STORE_BYPASS)
        return set_speculation(PR_SPEC_STORE_BYPASS, protect);
    if (which == SWITCH_INDIRECT_BRANCH)
        return set_speculation(PR_SPEC_INDIRECT_BRANCH, protect);
    /* A filter needs no_new_privs. Both sides get it, so that the filter is all that differs. */
    return prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0 && (!protect || install_filter());
}

const char *switch_title(enum process_switch which)
{
    static const char *const titles[] = {
        [SWITCH_STORE_BYPASS] = "the store bypass prctl",
        [SWITCH_INDIRECT_BRANCH] = "the indirect branch prctl",
        [SWITCH_SECCOMP] = "the seccomp filter",
    };

    return titles[which];
}
