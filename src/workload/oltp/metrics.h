/* From one run of the load, and what it cost the machine, to the metrics of workload `oltp`. */
#pragma once

#include "reader/reader.h"
#include "workload/db/db.h"
#include "workload/service/cost.h"

/* Warns if connecting was so much of a trial's `whole` cost that the trial is too short. */
void oltp_check_overhead(const struct db *db, const struct service_cost *whole,
                         const struct service_cost *overhead);

/* A frozen sysbench's clock is wrong. Adds its rates anew, for its work done in `wall_s`. */
void oltp_add_rates(const struct readings *printed, const struct run_totals *totals, double wall_s,
                    struct readings *out);
/* The metrics of `cost` that need no clock. */
void oltp_add_cpu(const struct service_cost *cost, double transactions, struct readings *out);
/* `cost` is that of totals->transactions, in totals->elapsed_s. May add warnings to the fixture. */
void oltp_add_cost(const struct db *db, const struct service_cost *cost,
                   const struct run_totals *totals, struct readings *out);

/* Each warns about a user's own script. The first gives the transactions that pgbench dropped. */
double oltp_check_failures(const struct workload_visit *visit, const struct workload_case *a_case,
                           const struct run_totals *totals, const struct readings *readings);
void oltp_check_server_worked(const struct workload_visit *visit,
                              const struct workload_case *a_case, struct service_cost cost);
