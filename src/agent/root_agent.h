/* A second agent, started through `sudo -n`, for the few operations that need root. It journals
 * and restores like any other, and ends when this one does. Jobs never run there. */
#pragma once

#include "base/child.h"
#include "protocol/frame.h"

/* All zeros is none, and none allowed. */
struct root_agent {
    bool allowed;
    bool has_knobs; /* it has set some, and not yet restored them */
    struct child sudo;
    struct stream stream;
    char *refusal; /* why it could not start; it is tried once */
};

/* Whether a request goes to the root agent at once. */
bool root_agent_takes(const struct root_agent *root_agent, const struct message *request);
/* Whether a request that this agent was denied is worth passing on. */
bool root_agent_may_retry(struct root_agent *root_agent, const struct message *request);
bool root_agent_call(struct root_agent *root_agent, const struct message *request,
                     struct message *reply, struct error *err);
/* Waits until it has put everything back. */
void root_agent_dismiss(struct root_agent *root_agent);
