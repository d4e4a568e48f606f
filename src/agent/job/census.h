/* The CPU time of every process and kernel thread, to learn who else used the machine. */
#pragma once

#include "agent/job/job_handle.h"
#include "protocol/cpu_split.h"

struct census_entry;

/* All zeros is none taken yet. */
struct census {
    VEC(struct census_entry) entries; /* by pid */
    double taken_at, busy_s;
    double first_at, spent_s; /* on taking them */
    bool is_open;
};

/* Around a trial. Where that would take over a twentieth of the agent's time, as with short trials
 * among thousands of processes, some trials are left out, and their replies gain nothing. */
void census_open(struct census *census);
void census_close(struct census *census, struct message *reply);
/* The same around a wait, in which everything but the agent is foreign. */
bool census_watch_idle(struct census *census, struct job_handles *handles, double seconds,
                       struct message *reply, struct error *err);
void census_release(struct census *census);
