/* Preloaded into a database server, this adds a cost in proportion to the server's CPU time, so
 * the size of the cost is known whatever the machine's speed. PLANT chooses it:
 *   none   nothing, but the same timer, for the baseline
 *   work   3% more CPU time
 *   sleep  30 ms for every 100 ms of CPU time: longer than a turn, so that a freeze can hide it
 *   stall  30 ms for every 20 ms, which stands out on a busy machine too
 *   disk   a synchronous write of 8 MiB for every 25 ms of CPU time
 * It creates PLANT_FILE, which takes the writes and proves that the server loaded this. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

struct plant {
    const char *name;
    double every_s; /* of CPU time, less what the plant itself used */
    void (*pay)(void);
};

static const struct plant *plant;
static int file;
static double due_s, own_s;

static double seconds_on(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void pay_nothing(void)
{
}

static void pay_work(void)
{
    const double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.03 * plant->every_s;

    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end)
        continue;
}

static void pay_sleep(void)
{
    struct timespec left = {.tv_nsec = 30000000};

    while (nanosleep(&left, &left) != 0)
        continue;
}

static void pay_disk(void)
{
    static alignas(4096) char block[8 << 20];

    if (pwrite(file, block, sizeof block, 0) != (ssize_t)sizeof block)
        abort();
}

static void on_tick(int signal_number)
{
    static atomic_flag busy = ATOMIC_FLAG_INIT;
    const int saved = errno;

    (void)signal_number;
    if (atomic_flag_test_and_set(&busy))
        return;
    const double used_s = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - own_s;
    while (due_s <= used_s) {
        const double began = seconds_on(CLOCK_THREAD_CPUTIME_ID);

        plant->pay();
        own_s += seconds_on(CLOCK_THREAD_CPUTIME_ID) - began;
        due_s += plant->every_s;
    }
    atomic_flag_clear(&busy);
    errno = saved;
}

/* The first payment comes at a random point, so that a short session pays its share on average. */
static void start_timer(void)
{
    const struct itimerval tick = {{.tv_usec = 4000}, {.tv_usec = 4000}};
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    own_s = 0;
    due_s =
        seconds_on(CLOCK_PROCESS_CPUTIME_ID) + plant->every_s * (double)(now.tv_nsec % 997) / 997;
    setitimer(ITIMER_PROF, &tick, NULL);
}

__attribute__((constructor)) static void install(void)
{
    static const struct plant plants[] = {{"none", 0.01, pay_nothing},
                                          {"work", 0.01, pay_work},
                                          {"sleep", 0.1, pay_sleep},
                                          {"stall", 0.02, pay_sleep},
                                          {"disk", 0.025, pay_disk}};
    const struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
    const char *name = getenv("PLANT"), *path = getenv("PLANT_FILE");
    const char *program = program_invocation_short_name;

    /* The timer outlasts an exec and its handler does not, so a wrapper must not get one. */
    if (strcmp(program, "postgres") != 0 && strcmp(program, "mariadbd") != 0)
        return;
    for (size_t i = 0; name && i < sizeof plants / sizeof *plants; i++) {
        if (strcmp(name, plants[i].name) == 0)
            plant = &plants[i];
    }
    file = path ? open(path, O_WRONLY | O_CREAT | O_DIRECT | O_DSYNC | O_CLOEXEC, 0600) : -1;
    if (!plant || file < 0)
        abort();
    sigaction(SIGPROF, &action, NULL);
    pthread_atfork(NULL, NULL, start_timer);
    start_timer();
}
