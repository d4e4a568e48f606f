/* The tables and the server-side loop of workload `lio`. Each function appends to `out`. */
#pragma once

#include "workload/lio/case.h"

/* What each session's line in the output starts with; see lio_profile.h. */
#define LIO_SESSION_MARK "lio-session"
/* In the output once all sessions are ready. */
#define LIO_START_MARK "lio-started"

struct lio_trial {
    double seconds;
    uint64_t units; /* for each session; if above 0, no clock ends the trial */
    uint32_t seed;
    bool scans_first;
    uint64_t arrivals; /* the sessions of all the trials since lio_sql_warm, this one's included */
};

/* Lines for postgresql.conf. */
extern const char lio_settings[];

void lio_sql_load(uint64_t sessions, uint64_t blocks, struct buf *out);
/* Once after the server has started. Reads up to `blocks` of each table into its cache. */
void lio_sql_warm(uint64_t sessions, uint64_t blocks, struct buf *out);
/* pgbench's script. */
void lio_sql_trial(const struct lio_case *shape, const struct lio_trial *trial, struct buf *out);
