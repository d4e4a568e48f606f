/* Whom a job talks to. */
#pragma once

#include "agent/job/tree.h"

/* Owns `started`. */
struct peers {
    struct tree started; /* by the agent */
    double next_look;
    bool has_outsider;
};

/* Call it before the job starts: the first scan of a crowded machine is slow. */
struct peers peers_begin(void);
/* Sets has_outsider if a member of the job's last scan has a socket connected to a program that the
 * agent did not start. Name servers and local datagrams, such as the system log's, do not count.
 * Call it as often as possible: it keeps itself to a tenth of a CPU. */
void peers_look(struct peers *peers, const struct tree *job);
void peers_release(struct peers *peers);
