/* From one run of sysbench, and what it cost the machine, to the metrics of workload `oltp`. */
#pragma once

#include "reader/reader.h"
#include "workload/db/db.h"
#include "workload/db/metrics.h"

/* Of an existing server only the client's time and the misses are known. */
struct oltp_cost {
    struct db_cpu server, client;
    double misses;     /* pages that the server did not find in its cache */
    double disk_bytes; /* that the kernel read from storage for it */
    double page_faults;
};

/* Each field stops at zero. */
struct oltp_cost oltp_cost_minus(struct oltp_cost a, struct oltp_cost b);

/* Warns if connecting was so much of a trial's `whole` cost that the trial is too short. */
void oltp_check_overhead(const struct db *db, const struct oltp_cost *whole,
                         const struct oltp_cost *overhead);

/* Adds sysbench's own metrics, with latency_p95 and latency_p99 from its --histogram. Fails for a
 * run that was aborted or did nothing. */
bool oltp_read_output(const struct buf *output, struct readings *out, struct run_totals *totals,
                      struct error *err);
/* `cost` is that of totals->transactions, in totals->elapsed_s. May add warnings to the fixture. */
void oltp_add_cost(const struct db *db, const struct oltp_cost *cost,
                   const struct run_totals *totals, struct readings *out);
