#include "link/link.h"

#include <errno.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "protocol/frame.h"

struct link {
    struct stream stream;
    struct message hello;
    struct agent_facts facts;
    bool broken;
};

static const char *hello_text(const struct link *link, const char *name)
{
    const char *text = message_text(&link->hello, name);

    return text ? text : "";
}

static bool hear_hello(struct link *link, double deadline, struct error *err)
{
    if (!frame_find_greeting(&link->stream, deadline, err)) {
        const char *instead = link->stream.pending.size ? text_trim(link->stream.pending.data) : "";

        if (err->kind == ERROR_INTERRUPTED)
            return false;
        error_prefix(err, "the agent did not start");
        return *instead ? error_hint(err, "%s", instead) : false;
    }
    if (!frame_receive(&link->stream, deadline, &link->hello, err))
        return error_wrap(err, "the agent did not introduce itself");
    if (message_int(&link->hello, "protocol") != PROTOCOL_VERSION)
        return error_set(err, ERROR_FAILED,
                         "the agent speaks protocol %s, and this ktoll %d; install both together",
                         hello_text(link, "protocol"), PROTOCOL_VERSION);
    link->facts = (struct agent_facts){
        .arch = hello_text(link, "arch"),
        .release = hello_text(link, "release"),
        .boot_id = hello_text(link, "boot-id"),
        .program = hello_text(link, "program"),
        .cpus = hello_text(link, "cpus"),
        .task_state = hello_text(link, "task-state"),
        .uid = (uint32_t)message_int(&link->hello, "uid"),
        .cpu_count = (uint32_t)message_int(&link->hello, "cpu-count"),
        .is_emulated = message_int(&link->hello, "emulated") != 0,
    };
    return true;
}

bool link_open(int in, int out, double timeout_s, double lease_s, struct link **opened,
               struct error *err)
{
    SCOPED(message_release) struct message lease = link_request("lease");
    struct link *link = mem_new(1, sizeof *link);

    link->stream = (struct stream){in, out};
    message_add_real(&lease, "seconds", lease_s);
    if (!hear_hello(link, clock_now() + timeout_s, err) ||
        (lease_s > 0 && !link_call(link, &lease, timeout_s, NULL, err))) {
        struct error unheard;

        link->broken = true;
        link_close(link, &unheard);
        return false;
    }
    *opened = link;
    return true;
}

bool link_close(struct link *link, struct error *err)
{
    SCOPED(message_release) struct message goodbye = link_request("goodbye");
    struct error said;

    if (!link)
        return true;
    const bool was_shielded = interrupt_shield(true);
    const bool ok = link_call(link, &goodbye, LINK_SLOW_S, NULL, &said) || link->broken;
    interrupt_shield(was_shielded);
    buf_release(&link->stream.pending);
    message_release(&link->hello);
    free(link);
    return ok || error_set(err, ERROR_FAILED, "%s", said.message);
}

bool link_allow_sudo(struct link *link, struct error *err)
{
    SCOPED(message_release) struct message request = link_request("allow-sudo");

    return link_call(link, &request, LINK_QUICK_S, NULL, err);
}

const struct agent_facts *link_facts(const struct link *link)
{
    return &link->facts;
}

bool link_is_broken(const struct link *link)
{
    return link->broken;
}

struct message link_request(const char *op)
{
    struct message request = {0};

    message_add(&request, "op", op);
    return request;
}

static bool lose(struct link *link, struct error *err)
{
    link->broken = true;
    errno = ENOTCONN;
    return error_wrap(err, "lost the agent");
}

bool link_send(struct link *link, const struct message *request, struct error *err)
{
    errno = ENOTCONN;
    if (!interrupt_check(err))
        return false;
    if (link->broken)
        return error_set(err, ERROR_FAILED, "lost the agent");
    return frame_send(&link->stream, request, err) || lose(link, err);
}

int link_reply_fd(const struct link *link)
{
    return link->stream.in;
}

void link_cancel(struct link *link)
{
    enum { PATIENCE_S = 10 };
    SCOPED(message_release) struct message cancel = link_request("cancel");
    const bool was_shielded = interrupt_shield(true);
    const double deadline = clock_now() + PATIENCE_S;
    struct error ignored;

    link->broken = link->broken || !frame_send(&link->stream, &cancel, &ignored);
    for (int replies = 0; replies < 2 && !link->broken; replies++) {
        SCOPED(message_release) struct message unwanted = {0};

        link->broken = !frame_receive(&link->stream, deadline, &unwanted, &ignored);
    }
    interrupt_shield(was_shielded);
}

bool link_receive(struct link *link, double timeout_s, struct message *reply, struct error *err)
{
    const double deadline = timeout_s > 0 ? clock_now() + timeout_s : NO_DEADLINE;

    if (frame_receive(&link->stream, deadline, reply, err))
        return frame_check_reply(reply, err);
    if (err->kind != ERROR_INTERRUPTED)
        return lose(link, err);
    link_cancel(link);
    errno = ENOTCONN;
    return false;
}

bool link_call(struct link *link, const struct message *request, double timeout_s,
               struct message *reply, struct error *err)
{
    SCOPED(message_release) struct message unwanted = {0};

    return link_send(link, request, err) &&
           link_receive(link, timeout_s, reply ? reply : &unwanted, err);
}
