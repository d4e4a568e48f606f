/* Which CPUs the server and its client run on. */
#pragma once

#include <sched.h>

#include "link/link.h"

/* All zeros is CLIENT_SHARES. */
struct client_cpus {
    enum {
        CLIENT_SHARES, /* the server's */
        CLIENT_APART,  /* whole cores from the end of the pool, a third of it */
        CLIENT_LISTED,
    } kind;
    cpu_set_t listed;
};

/* Owns its CPU lists. */
struct placement {
    char *server, *client;
    uint32_t server_count, client_count, joint_count;
};

/* "shared", "auto", or a list with '+' for commas; ERROR_USAGE. */
bool placement_parse(const char *text, struct client_cpus *out, struct error *err);
/* `pool` is a list, or NULL for all that the agent may use. */
bool placement_choose(struct link *link, const char *pool, const struct client_cpus *wanted,
                      struct placement *out, struct error *err);
/* Left to the scheduler, servers with one busy process settle on a CPU each, and so meet different
 * noise. This leaves them only the last of their CPUs. */
void placement_narrow_server(struct placement *placement);
void placement_release(struct placement *placement);
