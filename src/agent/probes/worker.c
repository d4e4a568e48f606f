#include "agent/probes/worker.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/probes/turn.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "protocol/sandbox_calls.h"

#define USAGE                                                                              \
    "usage: ktoll-agent probe NAME... [--operations N] [--turn TIME] [--no-lead-in]\n"     \
    "                                 [--paced | --calibrate]\n"                           \
    "Prints the time of one operation of each probe; `ktoll list probes` has the names.\n" \
    "--calibrate prints how many operations fill a turn, and --paced is for the agent."

#define ADDRESS(symbol, ...) &probe_##symbol,
static const struct probe *const probes[] = {PROBE_TABLE(ADDRESS)};

enum { MOST_EXTRA_PCT = 10000 };

enum mode { MODE_BY_HAND, MODE_PACED, MODE_CALIBRATE };

struct request {
    struct strlist names;
    enum mode mode;
    uint64_t operations; /* in a turn; 0 for as many as fill turn_s */
    double turn_s;
    bool lead_in;
    double extra_pct;
};

static void request_release(struct request *request)
{
    strlist_release(&request->names);
}

/* Takes one argument, or two; *next points at the first. */
static bool parse_argument(char ***next, struct request *out, struct error *err)
{
    const char *word = *(*next)++;

    if (text_equal(word, "--operations") && **next)
        return parse_count(*(*next)++, 1, PROBE_MOST_OPERATIONS, &out->operations, err);
    if (text_equal(word, "--turn") && **next)
        return parse_duration(*(*next)++, &out->turn_s, err);
    if (text_equal(word, "--no-lead-in"))
        out->lead_in = false;
    else if (text_equal(word, "--paced"))
        out->mode = MODE_PACED;
    else if (text_equal(word, "--calibrate"))
        out->mode = MODE_CALIBRATE;
    else if (word[0] == '-')
        return error_set(err, ERROR_USAGE, "cannot use '%s'\n" USAGE, word);
    else
        strlist_add(&out->names, word);
    return true;
}

static bool parse_extra_work(double *percent, struct error *err)
{
    const char *text = getenv(PROBE_EXTRA_WORK_VARIABLE);

    if (text && !parse_percent(text, percent, err))
        return error_wrap(err, PROBE_EXTRA_WORK_VARIABLE);
    if (*percent > MOST_EXTRA_PCT)
        return error_set(err, ERROR_USAGE, PROBE_EXTRA_WORK_VARIABLE " may be at most %d",
                         MOST_EXTRA_PCT);
    return true;
}

static bool parse_request(char **arguments, struct request *out, struct error *err)
{
    while (*arguments)
        if (!parse_argument(&arguments, out, err))
            return false;
    if (out->names.count == 0)
        return error_set(err, ERROR_USAGE, "no probe was named\n" USAGE);
    if (out->mode == MODE_PACED && (out->names.count > 1 || !out->operations))
        return error_set(err, ERROR_USAGE, "--paced needs one probe, and --operations");
    return out->mode == MODE_CALIBRATE || parse_extra_work(&out->extra_pct, err);
}

/* One CPU, the same for every variant: across CPUs, placement and wake-ups hide a switch's cost.
 * The last, since the first tends to get the interrupts. Partners inherit it. */
static bool pin_to_last_cpu(struct error *err)
{
    cpu_set_t cpus;

    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return probe_failed(err, "sched_getaffinity");
    const size_t last = cpus_last(&cpus);
    CPU_ZERO(&cpus);
    CPU_SET(last, &cpus);
    return sched_setaffinity(0, sizeof cpus, &cpus) == 0 || probe_failed(err, "sched_setaffinity");
}

static bool follow_pace(struct runner *runner, uint64_t operations, struct error *err)
{
    struct pace_record record = {0};

    if (fcntl(PACE_FD, F_SETFD, FD_CLOEXEC) != 0)
        return error_errno(err, ERROR_USAGE, "--paced needs a socket at descriptor %d", PACE_FD);
    if (!runner_start(runner, err))
        return false;
    for (;;) {
        char go;

        if (!fd_write_all(PACE_FD, &record, sizeof record))
            return probe_failed(err, "write to the agent");
        const ssize_t got = read(PACE_FD, &go, 1);

        if (got <= 0)
            return got == 0 || probe_failed(err, "read from the agent");
        if (!runner_turn(runner, operations, &record, err))
            return false;
    }
}

static bool run_alone(struct runner *runner, const struct request *request, const char *name,
                      struct error *err)
{
    uint64_t operations = request->operations;
    struct pace_record record;

    if (!runner_start(runner, err))
        return false;
    if (!operations && !runner_calibrate(runner, request->turn_s, &operations, err))
        return false;
    if (request->mode == MODE_CALIBRATE) {
        printf("%s: %" PRIu64 "\n", name, operations);
        return true;
    }
    if (!runner_turn(runner, operations, &record, err))
        return false;
    printf("%s: %.2f ns per operation, over %" PRIu64 "\n", name,
           (double)record.nanoseconds / (double)record.units, record.units);
    return true;
}

static bool run_probe(const struct request *request, const char *name, struct error *err)
{
    size_t index;

    if (!probe_find(name, &index, err))
        return false;
    SCOPED(runner_release)
    struct runner runner = {
        .probe = probes[index],
        .lead_in = request->lead_in,
        .extra_pct = request->extra_pct,
    };
    const bool ok = request->mode == MODE_PACED ? follow_pace(&runner, request->operations, err)
                                                : run_alone(&runner, request, name, err);

    if (!ok)
        return error_wrap(err, "probe '%s'", name);
    return fflush(stdout) == 0 || probe_failed(err, "write to standard output");
}

static bool serve(char **arguments, struct error *err)
{
    SCOPED(request_release) struct request request = {.turn_s = 0.1, .lead_in = true};

    if (!parse_request(arguments, &request, err) || !pin_to_last_cpu(err))
        return false;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < request.names.count; i++)
        if (!run_probe(&request, request.names.items[i], err))
            return false;
    return true;
}

int probe_main(int argc, char **argv)
{
    if (argc == 2 && text_equal(argv[1], PROBE_EXIT_OPTION))
        _exit(0);
    struct error err = {0};

#ifdef __x86_64__
    /* The agent's static C library may be too old to do it. The new shadow stack is empty, so the
     * call cannot go through a function, and this one must not return. */
    const char *tunables = getenv(TUNABLES_VARIABLE);
    if (tunables && text_ends(tunables, TUNABLE_SHSTK "on")) {
        const unsigned long enable = 0x5001, shadow_stack = 1;
        long call = SYS_arch_prctl;

        __asm__ volatile("syscall"
                         : "+a"(call)
                         : "D"(enable), "S"(shadow_stack)
                         : "rcx", "r11", "memory");
    }
#endif
    if (serve(argv + 1, &err))
        exit(0);
    fprintf(stderr, "ktoll-agent: %s\n", err.message);
    exit((int)err.kind);
}
