#include "agent/guest/pulse.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "agent/guest/devices.h"
#include "base/file.h"

/* No workload may starve it or have it killed for memory, since silence ends the guest. It has no
 * real-time priority: the kernel keeps a share of the CPU for other tasks, whatever outranks them.
 */
static _Noreturn void echo(int port)
{
    static const char never[] = "-1000";
    int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    char byte;

    fd_write_all(score, never, sizeof never - 1);
    fd_close(&score);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    prctl(PR_SET_NAME, "toll-pulse");
    setpriority(PRIO_PROCESS, 0, PRIO_MIN);
    while (read(port, &byte, 1) == 1 && fd_write_all(port, &byte, 1))
        continue;
    _exit(0);
}

bool guest_start_pulse(struct error *err)
{
    SCOPED(fd_close) int port = -1;

    if (!guest_open_port("vport*p2", &port, err))
        return false;
    const pid_t child = fork();
    if (child == 0)
        echo(port);
    return child > 0 || error_errno(err, ERROR_FAILED, "cannot start a process");
}
