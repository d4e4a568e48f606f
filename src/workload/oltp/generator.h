/* The program that makes the load of workload `oltp`: sysbench, or pgbench for a script in SQL. */
#pragma once

#include "model/histogram.h"
#include "reader/reader.h"
#include "workload/oltp/case.h"

/* A run ends at whichever of the first two comes first; 0 is no limit. */
struct limit {
    uint64_t seconds, transactions;
    uint64_t rate; /* a second; 0 is as fast as it can */
};

/* The `load` of its `struct db_needs`. */
bool generator_load(struct db_server *server, struct error *err);
bool generator_describe(const struct db_server *server, const struct oltp_case *shape,
                        struct limit limit, uint32_t seed, struct job *job, struct error *err);
/* Adds the tool's own metrics, and the latencies. Fails for a run that was aborted or did nothing.
 */
bool generator_read(const struct db_server *server, const struct oltp_case *shape,
                    const struct job *job, struct readings *out, struct run_totals *totals,
                    struct error *err);
/* Adds the last error in a failed job's output, which a summary may have followed; always false. */
bool generator_explain(struct link *link, const struct job *job, struct error *err);
