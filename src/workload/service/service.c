#include "workload/service/service.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "workload/visit.h"

enum {
    START_S = 600, /* recovery after a crash included */
    STOP_S = 600,
    SHOW_AFTER_S = 5,
    SHOW_EVERY_S = 60,
    EMULATION_SLOWDOWN = 40,
    FIRST_PORT = 20000,
    PORT_COUNT = 12000, /* ends below the kernel's ephemeral range */
};

double service_patience(const struct workload_fixture *fixture, double seconds)
{
    return fixture->basis == BASIS_HARDWARE ? seconds : seconds * EMULATION_SLOWDOWN;
}

bool service_start(struct service *service, struct workload_visit *visit, struct job *job,
                   struct error *err)
{
    const char *handle = "server-of-no-variant";

    if (visit ? !workload_start_service(visit, job, &handle, err)
              : !link_spawn(service->fixture->link, handle, job, err))
        return false;
    service->handle = text_copy(handle);
    service->log = text_copy(job->output);
    return true;
}

struct ending {
    bool has_come, is_clean;
    char text[96]; /* follows "the server" */
};

static bool wait_for_end(const struct service *service, double seconds, struct ending *out,
                         struct error *err)
{
    SCOPED(job_result_release) struct job_result result = {0};

    if (!link_wait(service->fixture->link, service->handle, seconds, &result, err))
        return false;
    *out = (struct ending){result.end != JOB_RUNNING, job_succeeded(&result), "is still running"};
    if (result.end == JOB_SIGNALLED)
        snprintf(out->text, sizeof out->text, "was killed by signal %d (%s)", result.status,
                 strsignal(result.status));
    else if (out->has_come)
        snprintf(out->text, sizeof out->text, "exited with status %d", result.status);
    return true;
}

static bool fail_as_ended(const struct service *service, const struct ending *ending,
                          struct error *err)
{
    error_record(err, ERROR_FAILED, "the %s server %s", service->program, ending->text);
    if (ending->is_clean)
        error_add_line(err, "A server must stay in the foreground, and not become a daemon.");
    return link_add_log_tail(service->fixture->link, service->log, err);
}

bool service_require_running(const struct service *service, struct error *err)
{
    struct ending ending;

    return wait_for_end(service, 0, &ending, err) &&
           (!ending.has_come || fail_as_ended(service, &ending, err));
}

void service_show_wait(struct service_wait *wait, const char *why_not)
{
    const double waited = clock_now() - wait->started;
    const double first_s = wait->fixture->basis == BASIS_HARDWARE ? SHOW_AFTER_S : SHOW_EVERY_S;

    if (waited < fmax(first_s, fmin(3 * wait->shown_after_s, wait->shown_after_s + SHOW_EVERY_S)))
        return;
    SCOPED(mem_free) char *reason = text_one_line(why_not);

    wait->shown_after_s = waited;
    observer_say(wait->fixture->observer, "Waiting for the %s server, %.0f s so far: %.400s",
                 wait->program, waited, reason);
}

bool service_await(const struct service *service,
                   enum readiness (*is_ready)(void *context, struct error *err), void *context,
                   struct error *err)
{
    struct link *link = service->fixture->link;
    struct service_wait wait = {service->fixture, service->program, clock_now()};
    const double most_s =
        service_patience(service->fixture, service->start_s > 0 ? service->start_s : START_S);

    for (enum readiness state; (state = is_ready(context, err)) != SERVICE_READY;) {
        const double waited = clock_now() - wait.started;
        const bool pauses = state == SERVICE_NOT_YET && waited <= most_s;
        struct ending ending;

        if (err->kind != ERROR_FAILED || link_is_broken(link) ||
            !wait_for_end(service, pauses ? fmin(0.003 + waited / 50, 1) : 0, &ending, err))
            return false;
        if (ending.has_come)
            return fail_as_ended(service, &ending, err);
        if (pauses) {
            service_show_wait(&wait, err->message);
            continue;
        }
        if (state == SERVICE_FAILED)
            error_prefix(err, "the %s server runs, but cannot be used", service->program);
        else
            error_prefix(err, "the %s server is not ready after %.0f s", service->program, waited);
        error_add_line(err, "The server is still running.");
        return link_add_log_tail(link, service->log, err);
    }
    return true;
}

void service_share_turns(const struct service *service, const char *starts_at, struct job *client)
{
    text_assign(&client->service, service->handle);
    text_assign(&client->starts_at, starts_at);
}

bool service_read_cost(const struct service *service, struct service_cost *out, struct error *err)
{
    struct job_usage usage = {0};

    if (service->handle && !link_usage(service->fixture->link, service->handle, &usage, err))
        return false;
    out->server = (struct cpu_time){usage.user_s, usage.sys_s};
    out->disk_bytes = (double)usage.read_bytes;
    out->page_faults = (double)(usage.minor_faults + usage.major_faults);
    return true;
}

bool service_explain(const struct service *service, struct error *err)
{
    struct ending ending;
    struct error ignored;

    /* Its clients may notice its end before its parent does. */
    if (!service->handle || err->kind != ERROR_FAILED ||
        !wait_for_end(service, 0.2, &ending, &ignored))
        return false;
    error_add_line(err, "The %s server %s.", service->program, ending.text);
    return link_add_log_tail(service->fixture->link, service->log, err);
}

bool service_stop(struct service *service, int signal, struct error *err)
{
    SCOPED(mem_free) char *handle = service->handle;

    free(service->log);
    service->handle = service->log = NULL;
    if (!handle || link_is_broken(service->fixture->link))
        return true;
    struct link *link = service->fixture->link;
    struct service_wait wait = {service->fixture, service->program, clock_now()};
    struct pollfd reply = {.fd = link_reply_fd(link), .events = POLLIN};
    const double grace_s =
        service_patience(service->fixture, service->stop_s > 0 ? service->stop_s : STOP_S);
    const double deadline = wait.started + grace_s;

    if (!link_begin_kill(link, handle, signal, grace_s, err))
        return false;
    while (clock_poll(&reply, 1, clock_now() + 1) == WAIT_DEADLINE && clock_now() < deadline)
        service_show_wait(&wait, "it is shutting down");
    return link_end_kill(link, fmax(deadline - clock_now(), 0), err);
}

static void read_sockets(struct link *link, struct buf *out)
{
    static const char *const tables[] = {"/proc/net/tcp", "/proc/net/tcp6", "/proc/net/udp",
                                         "/proc/net/udp6"};
    struct error absent;

    for (size_t i = 0; i < COUNT_OF(tables); i++)
        (void)link_read(link, tables[i], 1 << 22, out, &absent);
}

/* Such a socket's line has its port, and then a peer of all zeros. */
bool service_listens(struct link *link, uint16_t port)
{
    SCOPED(buf_release) struct buf sockets = {0};
    SCOPED(mem_free) char *own = text_format(":%04X 0", (unsigned)port);

    read_sockets(link, &sockets);
    for (const char *at = buf_str(&sockets); (at = strstr(at, own));) {
        at += strlen(own);
        if (text_starts(at + strspn(at, "0"), ":0000 "))
            return true;
    }
    return false;
}

/* If another program takes the port first, the server cannot start, and no client connects. */
bool service_free_port(struct link *link, uint16_t *out, struct error *err)
{
    SCOPED(buf_release) struct buf sockets = {0};
    struct random random = random_stream((uint64_t)(clock_now() * 1e9), 0);

    read_sockets(link, &sockets);
    for (int tries = 0; tries < 1000; tries++) {
        *out = (uint16_t)(FIRST_PORT + random_next(&random) % PORT_COUNT);
        SCOPED(mem_free) char *used = text_format(":%04X ", (unsigned)*out);

        if (!strstr(buf_str(&sockets), used))
            return true;
    }
    return error_set(err, ERROR_FAILED, "cannot find a free TCP port: use transport=socket");
}
