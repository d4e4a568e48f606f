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
        link->broken = true;
        link_close(link);
        return false;
    }
    *opened = link;
    return true;
}

void link_close(struct link *link)
{
    SCOPED(message_release) struct message goodbye = link_request("goodbye");
    struct error ignored;

    if (!link)
        return;
    const bool was_shielded = interrupt_shield(true);
    link_call(link, &goodbye, LINK_SLOW_S, NULL, &ignored);
    interrupt_shield(was_shielded);
    buf_release(&link->stream.pending);
    message_release(&link->hello);
    free(link);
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

bool link_call(struct link *link, const struct message *request, double timeout_s,
               struct message *reply, struct error *err)
{
    SCOPED(message_release) struct message unwanted = {0};
    const double deadline = timeout_s > 0 ? clock_now() + timeout_s : NO_DEADLINE;

    reply = reply ? reply : &unwanted;
    errno = ENOTCONN;
    if (!interrupt_check(err))
        return false;
    if (link->broken)
        return error_set(err, ERROR_FAILED, "lost the agent");
    if (frame_send(&link->stream, request, err) &&
        frame_receive(&link->stream, deadline, reply, err))
        return frame_check_reply(reply, err);
    link->broken = true;
    if (err->kind != ERROR_INTERRUPTED)
        error_prefix(err, "lost the agent");
    errno = ENOTCONN;
    return false;
}
