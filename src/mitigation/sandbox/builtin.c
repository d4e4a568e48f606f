/* ktoll's own profile has the shape of a container runtime's default: a list of the calls that are
 * allowed, three of them only with certain arguments. It refuses less, so that a workload does the
 * same work under it: io_uring, NUMA policies, ptrace and perf stay. */
#include "mitigation/sandbox/builtin.h"

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <stdlib.h>
#include <sys/personality.h>
#include <sys/socket.h>

#include "base/strlist.h"

/* These administer the machine, or lead out of a container. */
static const char refused_calls[] =
    "acct add_key clock_settime delete_module finit_module fsconfig fsmount fsopen fspick "
    "init_module ioperm iopl kexec_file_load kexec_load keyctl mount move_mount open_by_handle_at "
    "open_tree pivot_root quotactl reboot request_key setns settimeofday swapoff swapon umount2 "
    "unshare";

/* clone3 keeps its flags where no filter can read them. ENOSYS sends the caller to clone. */
static const char unlisted_calls[] = "clone3 clone personality socket";

static json_t *names_of(const struct strlist *names)
{
    json_t *array = json_array();

    for (size_t i = 0; i < names->count; i++)
        json_array_append_new(array, json_string(names->items[i]));
    return array;
}

static void add_known(uint32_t arch, int first, int count, const struct strlist *except,
                      struct strlist *out)
{
    for (int number = first; number < first + count; number++) {
        SCOPED(mem_free) char *name = seccomp_syscall_resolve_num_arch(arch, number);

        if (name && !strlist_find(except, name, NULL))
            strlist_intern(out, name);
    }
}

static void allow_if(json_t *rules, const char *call, const char *op, json_int_t value)
{
    json_array_append_new(rules, json_pack("{s[s] ss s[{si sI ss}]}", "names", call, "action",
                                           "SCMP_ACT_ALLOW", "args", "index", 0, "value", value,
                                           "op", op));
}

json_t *profile_builtin(const uint32_t *archs)
{
    enum { MOST_CALLS = 1024, ARM_PRIVATE_CALLS = 0xf0000 };
    static const json_int_t personalities[] = {PER_LINUX, PER_LINUX32, ADDR_NO_RANDOMIZE,
                                               0xffffffff};
    SCOPED(strlist_release) struct strlist refused = {0}, except = {0}, allowed = {0};

    strlist_split(&refused, refused_calls, " ");
    strlist_split(&except, unlisted_calls, " ");
    strlist_extend(&except, &refused);
    for (const uint32_t *arch = archs; *arch; arch++)
        add_known(*arch, 0, MOST_CALLS, &except, &allowed);
    add_known(SCMP_ARCH_ARM, ARM_PRIVATE_CALLS, 8, &except, &allowed);

    json_t *rules =
        json_pack("[{so ss} {so ss}]", "names", names_of(&allowed), "action", "SCMP_ACT_ALLOW",
                  "names", names_of(&refused), "action", "SCMP_ACT_ERRNO");
    allow_if(rules, "socket", "SCMP_CMP_NE", AF_VSOCK);
    allow_if(rules, "clone", "SCMP_CMP_MASKED_EQ",
             CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER |
                 CLONE_NEWPID | CLONE_NEWNET);
    for (size_t i = 0; i < COUNT_OF(personalities); i++)
        allow_if(rules, "personality", "SCMP_CMP_EQ", personalities[i]);

    return json_pack("{ss si s[ssss] so}", "defaultAction", "SCMP_ACT_ERRNO", "defaultErrnoRet",
                     ENOSYS, "architectures", "SCMP_ARCH_X86_64", "SCMP_ARCH_X86", "SCMP_ARCH_X32",
                     "SCMP_ARCH_ARM", "syscalls", rules);
}
