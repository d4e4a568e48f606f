#include "base/clock.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/interrupt.h"

static double seconds_on(clockid_t clock)
{
    struct timespec now;

    return clock_gettime(clock, &now) < 0 ? NAN : (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double clock_now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

double clock_own_cpu(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

bool clock_cpu_of(pid_t pid, double *seconds)
{
    clockid_t clock;

    *seconds = clock_getcpuclockid(pid, &clock) == 0 ? seconds_on(clock) : NAN;
    return !isnan(*seconds);
}

static struct timespec time_until(double deadline)
{
    const double left = deadline - clock_now();

    if (left <= 0)
        return (struct timespec){0};
    const time_t whole = (time_t)left;
    return (struct timespec){.tv_sec = whole, .tv_nsec = (long)((left - (double)whole) * 1e9)};
}

enum wait_outcome clock_poll(struct pollfd *fds, size_t count, double deadline)
{
    SCOPED(mem_free) struct pollfd *all = mem_new(count + 1, sizeof *all);
    int ready;

    if (count)
        memcpy(all, fds, count * sizeof *all);
    all[count] = (struct pollfd){.fd = interrupt_fd(), .events = POLLIN};
    do {
        const struct timespec left = time_until(deadline);

        ready = ppoll(all, count + 1, deadline == NO_DEADLINE ? NULL : &left, NULL);
    } while (ready < 0 && errno == EINTR);
    if (count)
        memcpy(fds, all, count * sizeof *all);
    if (all[count].revents)
        return WAIT_INTERRUPTED;
    return ready == 0 ? WAIT_DEADLINE : WAIT_READY;
}

bool clock_sleep(double seconds, struct error *err)
{
    if (clock_poll(NULL, 0, clock_now() + seconds) == WAIT_INTERRUPTED)
        return error_set(err, ERROR_INTERRUPTED, "interrupted");
    return true;
}
