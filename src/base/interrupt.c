#include "base/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

static int event_fd = -1;
static atomic_bool interrupted;
static _Thread_local bool shielded;

static void on_signal(int signal_number)
{
    const int cause = errno;

    (void)signal_number;
    interrupted = true;
    eventfd_write(event_fd, 1);
    errno = cause;
}

void interrupt_install(void)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    struct sigaction hangup;

    /* A forked child must not share its parent's event. */
    if (event_fd >= 0)
        close(event_fd);
    event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup a hang-up stays ignored. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int interrupt_fd(void)
{
    return shielded ? -1 : event_fd;
}

bool interrupt_check(struct error *err)
{
    return shielded || !interrupted || error_set(err, ERROR_INTERRUPTED, "interrupted");
}

bool interrupt_has_come(void)
{
    return interrupted;
}

bool interrupt_shield(bool on)
{
    const bool former = shielded;

    shielded = on;
    return former;
}
