#include "protocol/task_state.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "protocol/sandbox_calls.h"

static int ask(unsigned long control)
{
    const int answer = prctl(PR_GET_SPECULATION_CTRL, control, 0UL, 0UL, 0UL);

    return answer < 0 ? -errno : answer;
}

struct prctl_answers task_state_ask(void)
{
    return (struct prctl_answers){ask(PR_SPEC_STORE_BYPASS), ask(PR_SPEC_INDIRECT_BRANCH)};
}

void task_state_of_thread(struct buf *out, pid_t thread, const char *status_text)
{
    static const char *const keys[] = {"Speculation_Store_Bypass",
                                       "SpeculationIndirectBranch",
                                       "Seccomp",
                                       "Seccomp_filters",
                                       "NoNewPrivs",
                                       TASK_FEATURES};
    uint64_t cookie = 0;
    const int refusal = core_cookie_get(thread, &cookie);

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        SCOPED(mem_free) char *value = text_field(status_text, keys[i]);

        if (value)
            buf_printf(out, "%s: %s\n", keys[i], value);
    }
    if (refusal)
        buf_printf(out, TASK_COOKIE ": %d\n", refusal);
    else
        buf_printf(out, TASK_COOKIE ": %" PRIx64 "\n", cookie);
}

void task_state_from_answers(struct buf *out, struct prctl_answers answers)
{
    buf_printf(out, "Prctl_Store_Bypass: %d\nPrctl_Indirect_Branch: %d\n", answers.store_bypass,
               answers.indirect_branch);
}

void task_state_from_signs(struct buf *out, struct sandbox_signs signs)
{
    if (signs.domain != DOMAIN_UNSEEN)
        buf_printf(out, TASK_DOMAIN ": %s\n", signs.domain == DOMAIN_ADDED ? "added" : "none");
    if (signs.cookie_is_hidden)
        buf_puts(out, TASK_COOKIE_HIDDEN ": 1\n");
}

/* An inherited filter may kill whoever makes a call that it does not know. */
static int landlock_version_in_child(void)
{
    const pid_t child = fork();
    int status;

    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0UL);
        _exit(landlock_version());
    }
    if (child < 0 || waitpid(child, &status, 0) != child)
        return -errno;
    return WIFEXITED(status) ? (int8_t)WEXITSTATUS(status) : -EPERM;
}

/* No version says whether glibc was built for shadow stacks, so a program is asked to take one. */
static void try_shadow_stack(struct buf *out)
{
    enum { FIRST_CPU_BYTES = 8192 };
    SCOPED(buf_release) struct buf cpu = {0}, status = {0};
    char tunables[] = TUNABLES_VARIABLE "=" TUNABLE_HWCAPS "SHSTK:" TUNABLE_SHSTK "on", path[32];
    struct error ignored;
    siginfo_t end = {0};

    if (!file_read("/proc/cpuinfo", FIRST_CPU_BYTES, &cpu, &ignored) ||
        !strstr(buf_str(&cpu), " user_shstk"))
        return;
    const pid_t child = fork();
    if (child == 0) {
        execle("/bin/sh", "sh", "-c", ":", NULL, (char *[]){tunables, NULL});
        _exit(127);
    }
    if (child < 0)
        return;
    snprintf(path, sizeof path, "/proc/%d/status", child);
    if (waitid(P_PID, (id_t)child, &end, WEXITED | WNOWAIT) == 0 && end.si_status == 0 &&
        file_read(path, 1 << 20, &status, &ignored)) {
        SCOPED(mem_free) char *features = text_field(buf_str(&status), TASK_FEATURES);

        buf_printf(out, TASK_SHELL_SHSTK ": %d\n", features && strstr(features, "shstk"));
    }
    waitpid(child, NULL, 0);
}

void task_state_of_self(struct buf *out)
{
    SCOPED(buf_release) struct buf status = {0};
    struct error ignored;

    file_read("/proc/self/status", 1 << 20, &status, &ignored);
    task_state_of_thread(out, 0, buf_str(&status));
    task_state_from_answers(out, task_state_ask());
    buf_printf(out, TASK_LANDLOCK_VERSION ": %d\n",
               prctl(PR_GET_SECCOMP) > 0 ? landlock_version_in_child() : landlock_version());
    if (strstr(buf_str(&status), TASK_FEATURES))
        try_shadow_stack(out);
}
