/* pretend_cookies inherited|first-only COMMAND...
 * Answers prctl(PR_SCHED_CORE) for the command's tree, as a kernel with core scheduling would:
 * Debian builds none. With first-only, a process passes its cookie to no thread or child. */
#include <errno.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "protocol/filter.h"

enum { SCHED_CORE = 62, COOKIE_CREATE = 1 };

static bool is_inherited;
static VEC(pid_t) owners;

static pid_t creator_of(pid_t thread)
{
    SCOPED(mem_free) char *path = text_format("/proc/%d/status", thread);
    SCOPED(buf_release) struct buf status = {0};
    struct error ignored;

    if (!file_read(path, 1 << 20, &status, &ignored))
        return 0;
    SCOPED(mem_free) char *group = text_field(buf_str(&status), "Tgid");
    SCOPED(mem_free) char *parent = text_field(buf_str(&status), "PPid");
    return (pid_t)strtol(strtol(group, NULL, 10) == thread ? parent : group, NULL, 10);
}

static uint64_t cookie_of(pid_t thread)
{
    for (; thread > 1; thread = is_inherited ? creator_of(thread) : 0) {
        for (size_t i = 0; i < owners.count; i++) {
            if (owners.items[i] == thread)
                return 0xc00c1e00 + i;
        }
    }
    return 0;
}

static void *answer(void *listener)
{
    for (;;) {
        struct seccomp_notif call = {0};

        if (ioctl(*(const int *)listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
            continue;
        const pid_t caller = (pid_t)call.pid, subject = (pid_t)call.data.args[2];
        uint64_t cookie = cookie_of(subject ? subject : caller);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        const struct iovec there = {(void *)call.data.args[4], sizeof cookie};
        struct seccomp_notif_resp reply = {.id = call.id};

        if (call.data.args[1] == COOKIE_CREATE)
            *VEC_ADD(&owners) = caller;
        else if (process_vm_writev(caller, &(struct iovec){&cookie, sizeof cookie}, 1, &there, 1,
                                   0) < 0)
            reply.error = -errno;
        ioctl(*(const int *)listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_prctl, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SCHED_CORE, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    static int listener;
    pthread_t thread;
    int status;

    if (argc < 3 || prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) != 0)
        return 99;
    is_inherited = text_equal(argv[1], "inherited");
    listener = (int)filter_install(&(struct filter){rules, COUNT_OF(rules)},
                                   SECCOMP_FILTER_FLAG_NEW_LISTENER);
    const pid_t child = listener < 0 ? -1 : fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        _exit(127);
    }
    if (child < 0 || pthread_create(&thread, NULL, answer, &listener) != 0 ||
        waitpid(child, &status, 0) != child)
        return 99;
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 99);
}
