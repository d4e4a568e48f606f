/* The controller's end of the connection to one agent. Paths are on the agent's machine. */
#pragma once

#include "base/error.h"
#include "protocol/message.h"

struct link;

/* From the agent's hello; borrowed for the life of the link. */
struct agent_facts {
    const char *arch;    /* as uname -m */
    const char *release; /* as uname -r */
    const char *boot_id;
    const char *program;    /* the agent's own path, for starting probe workers */
    const char *cpus;       /* the list that it may run on */
    const char *task_state; /* what jobs inherit: see protocol/task_state.h */
    uint32_t uid;
    uint32_t cpu_count;
    bool is_emulated;
};

/* Finds the greeting on `in` within `timeout_s`. The link borrows both descriptors, which may be
 * the same one. On failure the message ends with what came instead. With `lease_s` above 0 the
 * agent puts everything back and exits when no request comes for that long after a reply. */
bool link_open(int in, int out, double timeout_s, double lease_s, struct link **opened,
               struct error *err);
/* Asks the agent to end its jobs, restore knobs and exit, and waits until it has; then frees the
 * link. Fails with what the agent could not put back. After a break it does not wait: close the
 * descriptors, and the agent does the same. NULL is fine. */
bool link_close(struct link *link, struct error *err);

/* Lets an agent that is not root use `sudo -n` for knobs, the kernel's log, and those files of the
 * kernel's that it may not read. */
bool link_allow_sudo(struct link *link, struct error *err);

const struct agent_facts *link_facts(const struct link *link);
/* True once a request went unanswered: every later one fails at once. */
bool link_is_broken(const struct link *link);

/* One request and its reply, for the functions in this folder and for targets' own operations.
 * The request's "op" field names a row of the agent's table. `timeout_s` may be 0 for none.
 * When the agent reports a failure, errno holds its cause. `reply` may be NULL. An interrupt
 * cancels the request, and leaves the link fit for putting things back. */
bool link_call(struct link *link, const struct message *request, double timeout_s,
               struct message *reply, struct error *err);
/* Its two halves. One of link_receive and link_cancel must follow a request that was sent. */
bool link_send(struct link *link, const struct message *request, struct error *err);
bool link_receive(struct link *link, double timeout_s, struct message *reply, struct error *err);
/* Ends the jobs of the request, and drops its reply. */
void link_cancel(struct link *link);
/* Readable once the reply is on its way. */
int link_reply_fd(const struct link *link);
/* A request with only its "op" field; the caller releases it. */
struct message link_request(const char *op);

/* Seconds to wait for a reply that takes no time, and for one that may: removing a large tree. */
enum { LINK_QUICK_S = 300, LINK_SLOW_S = 1800 };
