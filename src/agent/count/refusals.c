#include "agent/count/refusals.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/strlist.h"
#include "protocol/filter.h"

enum { LOOK_MS = 10, MOST_CALLS = 100 };

/* Until exec it shares our descriptors, so it hands the listener over without a call that the
 * filter could refuse. */
static _Noreturn void run_command(const struct filter *filter, char **command,
                                  volatile int *listener)
{
    if (prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0) {
        *listener = (int)filter_install(filter, SECCOMP_FILTER_FLAG_NEW_LISTENER);
        if (*listener >= 0)
            execvp(command[0], command);
    }
    _exit(127);
}

static void refuse_next(int listener, int report, struct strlist *seen)
{
    struct seccomp_notif call = {0};
    char line[32];

    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
        return;
    snprintf(line, sizeof line, "%u %d", call.data.arch, call.data.nr);
    if (seen->count < MOST_CALLS && !strlist_find(seen, line, NULL)) {
        strlist_add(seen, line);
        dprintf(report, "%s\n", line);
    }
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
          &(struct seccomp_notif_resp){.id = call.id, .error = -ENOSYS});
}

static bool watch(const char *program, char **command, int *status, struct error *err)
{
    SCOPED(filter_release) struct filter filter = {0};
    SCOPED(strlist_release) struct strlist seen = {0};
    const int report = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    volatile int *listener =
        mmap(NULL, sizeof *listener, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (!filter_decode(program, &filter, err))
        return false;
    if (listener == MAP_FAILED || report < 0 || dup2(nowhere, STDOUT_FILENO) < 0 ||
        dup2(nowhere, STDERR_FILENO) < 0)
        return error_errno(err, ERROR_FAILED, "cannot prepare to run '%s'", command[0]);
    *listener = -1;
    const pid_t child = (pid_t)syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0UL, 0UL, 0UL, 0UL);
    if (child == 0)
        run_command(&filter, command, listener);
    while (child > 0 && waitpid(child, status, WNOHANG) == 0) {
        struct pollfd waiting = {.fd = *listener, .events = POLLIN};

        if (poll(&waiting, 1, LOOK_MS) > 0 && (waiting.revents & POLLIN))
            refuse_next(waiting.fd, report, &seen);
    }
    return *listener >= 0 || error_set(err, ERROR_FAILED, "cannot listen to a seccomp filter");
}

int refusals_main(int argc, char **argv)
{
    struct error err = {ERROR_USAGE, "usage: " REFUSALS_COMMAND " FILTER COMMAND..."};
    int status = 0;

    if (argc > 2 && watch(argv[1], argv + 2, &status, &err))
        return status != 0;
    fprintf(stderr, "ktoll-agent: %s\n", err.message);
    return (int)err.kind;
}
