#include "target/qemu/monitor.h"

#include <errno.h>
#include <jansson.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"

enum { REPLY_TIMEOUT_S = 60, CHUNK = 4096 };

struct monitor {
    int fd;
    struct buf pending;
    bool paused; /* a STOP event has come, and has not been answered */

    bool following;
    pthread_t follower;
    pthread_mutex_t lock; /* of what follows */
    struct instruction_count count;
    uint64_t started_at;
    uint64_t *is_between_marks;
};

static bool receive(struct monitor *monitor, double deadline, json_t **out, struct error *err)
{
    struct buf *pending = &monitor->pending;
    const char *end = NULL;

    while (!(end = strchr(buf_str(pending), '\n'))) {
        struct pollfd ready = {.fd = monitor->fd, .events = POLLIN};
        const enum wait_outcome outcome = clock_poll(&ready, 1, deadline);

        if (outcome == WAIT_INTERRUPTED)
            return error_set(err, ERROR_INTERRUPTED, "interrupted");
        const ssize_t got =
            outcome == WAIT_READY ? read(monitor->fd, buf_reserve(pending, CHUNK), CHUNK) : 0;
        if (got <= 0)
            return error_set(err, ERROR_FAILED, "QEMU's monitor does not answer");
        buf_truncate(pending, pending->size + (size_t)got);
    }
    const size_t size = (size_t)(end - buf_str(pending)) + 1;
    *out = json_loadb(buf_str(pending), size, 0, NULL);
    buf_drop_front(pending, size);
    monitor->paused |= text_equal(json_string_value(json_object_get(*out, "event")), "STOP");
    return *out || error_set(err, ERROR_FAILED, "QEMU's monitor does not speak JSON");
}

/* `result` may be NULL; else the caller drops the reference. */
static bool execute(struct monitor *monitor, const char *command, json_t **result,
                    struct error *err)
{
    SCOPED(mem_free) char *request = text_format("{\"execute\": \"%s\"}\n", command);
    const double deadline = clock_now() + REPLY_TIMEOUT_S;

    if (send(monitor->fd, request, strlen(request), MSG_NOSIGNAL) < 0)
        return error_errno(err, ERROR_FAILED, "cannot reach QEMU's monitor");
    for (;;) {
        json_auto_t *message = NULL;

        if (!receive(monitor, deadline, &message, err))
            return false;
        json_t *value = json_object_get(message, "return");
        const char *refusal =
            json_string_value(json_object_get(json_object_get(message, "error"), "desc"));
        if (refusal)
            return error_set(err, ERROR_FAILED, "QEMU refused '%s': %s", command, refusal);
        if (value && result)
            *result = json_incref(value);
        if (value)
            return true;
    }
}

bool monitor_open(int fd, struct monitor **out, struct error *err)
{
    struct monitor *monitor = mem_new(1, sizeof *monitor);

    monitor->fd = fd;
    pthread_mutex_init(&monitor->lock, NULL);
    if (!execute(monitor, "qmp_capabilities", NULL, err)) {
        monitor_close(monitor);
        return false;
    }
    *out = monitor;
    return true;
}

bool monitor_pin_vcpus(struct monitor *monitor, const cpu_set_t *cpus, struct error *err)
{
    json_auto_t *vcpus = NULL;
    size_t next = 0;

    if (!execute(monitor, "query-cpus-fast", &vcpus, err))
        return false;
    for (size_t cpu = 0; cpu < CPU_SETSIZE && next < json_array_size(vcpus); cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        const json_int_t thread =
            json_integer_value(json_object_get(json_array_get(vcpus, next++), "thread-id"));
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        if (thread <= 0)
            return error_set(err, ERROR_FAILED, "QEMU does not name its vCPUs' threads");
        if (sched_setaffinity((pid_t)thread, sizeof one, &one) < 0)
            return error_errno(err, ERROR_FAILED, "cannot pin a vCPU to CPU %zu", cpu);
    }
    return true;
}

bool monitor_set_paused(struct monitor *monitor, bool paused, struct error *err)
{
    /* A reply that was left unread would pass for the next command's. */
    const bool was_shielded = interrupt_shield(true);
    const bool done = execute(monitor, paused ? "stop" : "cont", NULL, err);

    interrupt_shield(was_shielded);
    return done;
}

static bool answer_mark(struct monitor *monitor, struct error *err)
{
    json_auto_t *replay = NULL;

    if (!execute(monitor, "query-replay", &replay, err))
        return false;
    const uint64_t counter = (uint64_t)json_integer_value(json_object_get(replay, "icount"));
    pthread_mutex_lock(&monitor->lock);
    if (monitor->count.marks++ % 2 == 0)
        monitor->started_at = counter;
    else
        monitor->count.instructions += counter - monitor->started_at;
    if (monitor->is_between_marks)
        *monitor->is_between_marks = monitor->count.marks % 2;
    pthread_mutex_unlock(&monitor->lock);
    monitor->paused = false;
    return execute(monitor, "cont", NULL, err);
}

static void *follow(void *context)
{
    struct monitor *monitor = context;
    struct error ignored;

    interrupt_shield(true);
    for (bool alive = true; alive;) {
        json_auto_t *event = NULL;

        alive = monitor->paused ? answer_mark(monitor, &ignored)
                                : receive(monitor, NO_DEADLINE, &event, &ignored);
    }
    /* Nobody would resume the guest: end it, rather than leave its controller waiting. */
    execute(monitor, "quit", NULL, &ignored);
    return NULL;
}

bool monitor_follow_marks(struct monitor *monitor, uint64_t *is_between_marks, struct error *err)
{
    monitor->is_between_marks = is_between_marks;
    errno = pthread_create(&monitor->follower, NULL, follow, monitor);
    monitor->following = errno == 0;
    return monitor->following || error_errno(err, ERROR_FAILED, "cannot start a thread");
}

struct instruction_count monitor_take_count(struct monitor *monitor)
{
    pthread_mutex_lock(&monitor->lock);
    const struct instruction_count count = monitor->count;
    monitor->count = (struct instruction_count){0};
    pthread_mutex_unlock(&monitor->lock);
    return count;
}

void monitor_close(struct monitor *monitor)
{
    if (!monitor)
        return;
    shutdown(monitor->fd, SHUT_RDWR);
    if (monitor->following)
        pthread_join(monitor->follower, NULL);
    pthread_mutex_destroy(&monitor->lock);
    buf_release(&monitor->pending);
    free(monitor);
}
