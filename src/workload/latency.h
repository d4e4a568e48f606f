/* Latency: a trial's histogram and its percentiles, and whether a fixed rate was kept up. */
#pragma once

#include "model/histogram.h"
#include "reader/reader.h"
#include "workload/workload.h"

/* What `sysbench --histogram` printed. */
void latency_parse_sysbench(const char *output, struct histogram *out);
/* What `pgbench --log` wrote. A transaction that failed has no time, and is left out. */
void latency_parse_pgbench(const char *log, struct histogram *out);
/* Adds the trial's own percentiles, and the buckets from which reports take theirs. */
void latency_add_readings(const struct histogram *histogram, struct readings *out);

/* For a trial at a fixed rate. Warns if this trial, or all of its variant's together, fell short by
 * more than chance, or if its `readings` show a queue too long for so short a trial. */
void latency_check_rate(const struct workload_visit *visit, const struct workload_case *a_case,
                        const struct run_totals *totals, const struct readings *readings);
/* Why a case at a fixed rate takes no turns. */
#define LATENCY_NEEDS_WHOLE_RUNS "requests would fall due while it is frozen"
/* ERROR_USAGE under --accel icount. */
bool latency_require_clock(enum basis basis, struct error *err);
