#include "agent/count/event.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "protocol/count.h"

bool event_parse(const char *text, struct event *out, struct error *err)
{
    SCOPED(strlist_release) struct strlist fields = {0}, sides = {0};
    uint64_t type, config;
    size_t side;

    strlist_split(&fields, text, ":");
    strlist_add_all(&sides, COUNT_BOTH_SIDES, COUNT_USER_SIDE, COUNT_KERNEL_SIDE, NULL);
    if (fields.count != 4 || !strlist_find(&sides, fields.items[3], &side))
        return error_set(err, ERROR_USAGE, "'%s' is not NAME:TYPE:CONFIG:SIDE", text);
    if (!parse_count(fields.items[1], 0, UINT32_MAX, &type, err) ||
        !parse_count(fields.items[2], 0, INT64_MAX, &config, err))
        return false;
    *out = (struct event){.name = text_copy(fields.items[0]),
                          .type = (uint32_t)type,
                          .config = config,
                          .side = (enum event_side)side};
    return true;
}

bool event_for_syscalls(struct event *out)
{
    static const char *const mounts[] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};

    for (size_t i = 0; i < COUNT_OF(mounts); i++) {
        SCOPED(mem_free) char *path = text_format("%s/events/raw_syscalls/sys_enter/id", mounts[i]);
        SCOPED(buf_release) struct buf id = {0};
        struct error absent;

        if (!file_read(path, 64, &id, &absent))
            continue;
        *out = (struct event){.name = text_copy(COUNT_SYSCALLS_NAME),
                              .type = PERF_TYPE_TRACEPOINT,
                              .config = strtoull(buf_str(&id), NULL, 10)};
        return true;
    }
    return false;
}

static void close_all(struct event *event)
{
    while (event->fds.count > 0)
        close(event->fds.items[--event->fds.count]);
}

bool event_open(struct event *event, const struct threads *threads, bool from_exec)
{
    /* In no group, so that the kernel can multiplex more events than the CPU has counters. */
    struct perf_event_attr attr = {
        .type = event->type,
        .size = sizeof attr,
        .config = event->config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = from_exec,
        .enable_on_exec = from_exec,
        .inherit = true,
        .exclude_user = event->side == SIDE_KERNEL,
        .exclude_kernel = event->side == SIDE_USER,
        .exclude_hv = event->side != SIDE_BOTH,
    };

    for (size_t i = 0; i < threads->count; i++) {
        const long fd =
            syscall(SYS_perf_event_open, &attr, threads->items[i], -1, -1, PERF_FLAG_FD_CLOEXEC);

        if (fd >= 0) {
            *VEC_ADD(&event->fds) = (int)fd;
        } else if (errno != ESRCH) {
            event->refusal = errno;
            close_all(event);
            return false;
        }
    }
    event->refusal = event->fds.count ? 0 : ESRCH;
    return event->refusal == 0;
}

void event_report(const struct event *event, struct buf *out)
{
    struct {
        uint64_t count, enabled, running;
    } sum = {0}, part;
    int refusal = event->refusal;

    for (size_t i = 0; i < event->fds.count; i++) {
        if (read(event->fds.items[i], &part, sizeof part) != sizeof part) {
            refusal = EIO;
            break;
        }
        sum.count += part.count;
        sum.enabled += part.enabled;
        sum.running += part.running;
    }
    if (refusal)
        buf_printf(out, "%s: -%d\n", event->name, refusal);
    else
        buf_printf(out, "%s: %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", event->name, sum.count,
                   sum.enabled, sum.running);
}

void event_release(struct event *event)
{
    close_all(event);
    free(event->fds.items);
    free(event->name);
    *event = (struct event){0};
}
