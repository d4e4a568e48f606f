#include "agent/count/count.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/count/event.h"
#include "agent/count/sampler.h"
#include "agent/count/tracer.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "protocol/count.h"
#include "protocol/filter.h"

struct counting {
    const char *report;
    char **command;
    uint64_t uid, gid;    /* for the command, if above 0 */
    struct filter filter; /* for the command */
    VEC(struct event) events;
    double trace_s; /* above 0 if system calls are wanted */
    bool counts_command, samples;
    struct threads threads;
    bool is_tracing;
    struct tracer tracer;
};

static void counting_release(struct counting *counting)
{
    for (size_t i = 0; i < counting->events.count; i++)
        event_release(&counting->events.items[i]);
    free(counting->events.items);
    filter_release(&counting->filter);
    threads_release(&counting->threads);
    tracer_release(&counting->tracer);
}

static bool parse_option(const char *option, const char *value, struct counting *out,
                         struct error *err)
{
    uint64_t root;

    if (text_equal(option, COUNT_EVENT_OPTION))
        return event_parse(value, VEC_ADD(&out->events), err);
    if (text_equal(option, COUNT_SYSCALLS_OPTION))
        return parse_duration(value, &out->trace_s, err);
    if (text_equal(option, COUNT_SAMPLE_OPTION) && text_equal(value, COUNT_SAMPLE_CLOCK)) {
        out->samples = true;
        return true;
    }
    if (text_equal(option, COUNT_FILTER_OPTION))
        return filter_decode(value, &out->filter, err);
    if (text_equal(option, COUNT_UID_OPTION))
        return parse_count(value, 1, UINT32_MAX - 1, &out->uid, err);
    if (text_equal(option, COUNT_GID_OPTION))
        return parse_count(value, 1, UINT32_MAX - 1, &out->gid, err);
    if (!text_equal(option, COUNT_BENEATH_OPTION) && !text_equal(option, COUNT_LIVE_OPTION))
        return error_set(err, ERROR_USAGE, "unknown option '%s'", option);
    if (!parse_count(value, 1, INT32_MAX, &root, err))
        return false;
    out->counts_command = false;
    if (text_equal(option, COUNT_BENEATH_OPTION)) {
        threads_beneath((pid_t)root, &out->threads);
        return true;
    }
    struct event tracepoint;
    threads_of((pid_t)root, &out->threads);
    if (event_for_syscalls(&tracepoint))
        *VEC_ADD(&out->events) = tracepoint;
    return true;
}

static bool parse_arguments(int argc, char **argv, struct counting *out, struct error *err)
{
    int next = 2;

    for (; next + 1 < argc && !text_equal(argv[next], "--"); next += 2)
        if (!parse_option(argv[next], argv[next + 1], out, err))
            return false;
    if (next + 1 >= argc)
        return error_set(err, ERROR_USAGE, "usage: count REPORT [OPTION...] -- COMMAND...");
    out->report = argv[1];
    out->command = argv + next + 1;
    return true;
}

static bool become_user(const struct counting *counting)
{
    const gid_t gid = (gid_t)(counting->gid ? counting->gid : counting->uid);

    return counting->uid == 0 || geteuid() != 0 ||
           (setgroups(0, NULL) == 0 && setgid(gid) == 0 && setuid((uid_t)counting->uid) == 0);
}

/* The child waits to exec until *gate is closed. */
static bool start_command(const struct counting *counting, pid_t *child, int *gate,
                          struct error *err)
{
    char **command = counting->command;
    int ends[2];
    char nothing;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno(err, ERROR_FAILED, "cannot make a pipe");
    SCOPED(fd_close) int waiting_end = ends[0];

    *gate = ends[1];
    *child = fork();
    if (*child < 0)
        return error_errno(err, ERROR_FAILED, "cannot start '%s'", command[0]);
    if (*child > 0)
        return true;
    fd_close(gate);
    if (read(waiting_end, &nothing, 1) == 0 && become_user(counting) &&
        (!counting->filter.count || filter_install(&counting->filter, 0) == 0))
        execvp(command[0], command);
    fprintf(stderr, "ktoll-agent: cannot run '%s': %s\n", command[0], strerror(errno));
    _exit(127);
}

/* A server takes a descriptor for each event and thread. */
static void allow_most_descriptors(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static void start_counting_syscalls(struct counting *counting)
{
    struct event tracepoint = {0};

    if (event_for_syscalls(&tracepoint) &&
        event_open(&tracepoint, &counting->threads, counting->counts_command)) {
        *VEC_ADD(&counting->events) = tracepoint;
        return;
    }
    event_release(&tracepoint);
    counting->is_tracing = true;
    counting->tracer.give_up_at = clock_now() + counting->trace_s;
    tracer_attach(&counting->tracer, &counting->threads, counting->counts_command);
}

static bool write_report(const struct counting *counting, struct sampler *sampler,
                         struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};

    for (size_t i = 0; i < counting->events.count; i++)
        event_report(&counting->events.items[i], &text);
    if (counting->is_tracing)
        tracer_report(&counting->tracer, &text);
    if (sampler)
        sampler_finish(sampler, &counting->threads, &text);
    return file_write(counting->report, buf_str(&text), text.size, 0600, err);
}

static bool count(int argc, char **argv, int *status, struct error *err)
{
    SCOPED(counting_release) struct counting counting = {.counts_command = true};
    SCOPED(fd_close) int gate = -1;
    pid_t child;

    if (!parse_arguments(argc, argv, &counting, err) ||
        !start_command(&counting, &child, &gate, err))
        return false;
    if (counting.counts_command)
        *VEC_ADD(&counting.threads) = child;
    allow_most_descriptors();
    for (size_t i = 0; i < counting.events.count; i++)
        event_open(&counting.events.items[i], &counting.threads, counting.counts_command);
    if (counting.trace_s > 0)
        start_counting_syscalls(&counting);
    struct sampler *sampler = counting.samples ? sampler_start() : NULL;
    fd_close(&gate);
    if (!tracer_wait(&counting.tracer, child, status))
        return error_errno(err, ERROR_FAILED, "cannot wait for '%s'", counting.command[0]);
    return write_report(&counting, sampler, err);
}

int count_main(int argc, char **argv)
{
    struct error err = {0};
    int status = 0;

    if (count(argc, argv, &status, &err))
        return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    fprintf(stderr, "ktoll-agent: %s\n", err.message);
    return (int)err.kind;
}
