/* A command with one habit that matters to a measurement, chosen by its first argument. */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

static double seconds_on(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void spin(clockid_t clock, double seconds)
{
    const double end = seconds_on(clock) + seconds;

    while (seconds_on(clock) < end)
        continue;
}

static void compute(double cpu_s)
{
    spin(CLOCK_THREAD_CPUTIME_ID, cpu_s);
}

static int log_progress(const char *mark, const char *path)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);

    for (int i = 0; i < 100; i++) {
        compute(0.001);
        if (write(fd, mark, 1) != 1)
            return 1;
    }
    return 0;
}

static void *compute_and_signal(void *event)
{
    compute(0.1);
    eventfd_write(*(const int *)event, 1);
    return NULL;
}

/* Never idle as a whole, yet it does not survive an interrupted wait. */
static int await_worker(void)
{
    static int done;
    const int poller = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    pthread_t worker;

    done = eventfd(0, 0);
    epoll_ctl(poller, EPOLL_CTL_ADD, done, &event);
    if (pthread_create(&worker, NULL, compute_and_signal, &done) != 0 ||
        epoll_wait(poller, &event, 1, -1) != 1)
        return 1;
    return pthread_join(worker, NULL);
}

/* Once a byte can be read from `cue`, adds a filter that allows everything, and runs `next`. */
static int filter_on_cue(const char *cue, char **next)
{
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    const struct sock_fprog program = {.len = 1, .filter = &allow};
    char byte;

    return read(open(cue, O_RDONLY), &byte, 1) != 1 ||
           prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) != 0 ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0 ||
           (*next && execvp(*next, next) != 0);
}

static volatile sig_atomic_t thaws;

static void count_thaw(int signal_number)
{
    (void)signal_number;
    thaws++;
}

/* Prints whether the nap was cut into by a freeze that came well before its end. */
static int nap_amid_work(void)
{
    struct timespec left = {.tv_nsec = 10000000};

    sigaction(SIGCONT, &(struct sigaction){.sa_handler = count_thaw}, NULL);
    compute(0.25);
    const bool is_cut = nanosleep(&left, &left) < 0 && left.tv_nsec > 1000000;
    compute(0.25);
    return puts(is_cut ? "cut" : thaws ? "whole, in turns" : "whole") < 0;
}

int main(int argc, char **argv)
{
    const char *habit = argc > 1 ? argv[1] : "";

    if (text_equal(habit, "compute") && argc == 3)
        compute(strtod(argv[2], NULL));
    else if (text_equal(habit, "watch-the-clock") && argc == 3)
        spin(CLOCK_MONOTONIC, strtod(argv[2], NULL));
    else if (text_equal(habit, "log") && argc == 4)
        return log_progress(argv[2], argv[3]);
    else if (text_equal(habit, "nap"))
        return nap_amid_work();
    else if (text_equal(habit, "epoll"))
        return await_worker();
    else if (text_equal(habit, "filter-on-cue") && argc > 2)
        return filter_on_cue(argv[2], argv + 3);
    else if (text_equal(habit, "drop-ssbd"))
        return prctl(PR_SET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, PR_SPEC_ENABLE, 0UL, 0UL) != 0;
    else if (text_equal(habit, "force-ssbd") && argc > 2)
        return prctl(PR_SET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, PR_SPEC_FORCE_DISABLE, 0UL,
                     0UL) != 0 ||
               execvp(argv[2], argv + 2) != 0;
    else
        return fputs("subject: unknown habit\n", stderr), 2;
    return 0;
}
