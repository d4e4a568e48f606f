/* The output of one run of a benchmark tool, as metrics. All times are in seconds.
 *
 *   sysbench   tps (primary), qps, latency_mean, latency_pNN, errors; tests without transactions
 *              give events (primary, per second) and their own rates
 *   pgbench    tps (primary), latency_mean, errors
 *   awr        logical_reads (primary), db_time, db_cpu, physical_reads
 *   time       wall (primary), user, sys, max_rss
 *   perf-stat  wall (primary, or else the first event), user, sys, and each event by its name
 *   fio        iops (primary); read_iops, read_bandwidth, read_latency, and the same for write
 *
 * A run at a fixed rate has latency_mean as its primary. A percentile that sysbench prints as 0.00
 * is left out. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "model/metric.h"

/* Each is 0 where the tool does not say. */
struct run_totals {
    double transactions; /* or events */
    double elapsed_s;
    double fixed_rate; /* that sysbench was asked for, or 0 */
};

/* ERROR_USAGE, with the names that there are. */
bool reader_check_format(const char *format, struct error *err);

/* Adds the run's metrics to `readings`, and makes its primary the only one. `totals` may be NULL.
 * A run that was aborted, no run and several runs are ERROR_FAILED, and change nothing. */
bool reader_read_run(const char *format, const char *text, size_t size, struct readings *readings,
                     struct run_totals *totals, struct error *err);
