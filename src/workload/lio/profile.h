/* The load profile of one trial of workload `lio`, from what its sessions said of themselves.
 *
 * Each gives "lio-session STARTED ENDED READS UPDATES TABLE_BLOCKS INDEX_BLOCKS HITS", and then the
 * report of PostgreSQL's log_statement_stats. */
#pragma once

#include "workload/lio/case.h"
#include "workload/service/cost.h"

/* Sums over the sessions. */
struct lio_profile {
    double elapsed_s; /* from the first start to the last end */
    double db_time_s;
    struct cpu_time cpu;
    double reads, updates; /* work units */
    double table_blocks, index_blocks, hits;
    double disk_bytes, page_faults, context_switches;
};

/* Fails unless every session reported, and the counted blocks fit the work that was asked for. */
bool lio_profile_parse(const char *output, const struct lio_case *shape, struct lio_profile *out,
                       struct error *err);
/* Only the metrics that need none of the server's clocks, for work that took `seconds`. */
void lio_profile_add_rates(const struct lio_profile *profile, double seconds, struct readings *out);
void lio_profile_add_readings(const struct lio_profile *profile, struct readings *out);

static inline double lio_logical_reads(const struct lio_profile *profile)
{
    return profile->table_blocks + profile->index_blocks;
}

static inline double lio_physical_reads(const struct lio_profile *profile)
{
    return lio_logical_reads(profile) - profile->hits;
}
