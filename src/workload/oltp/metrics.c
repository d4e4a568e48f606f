#include "workload/oltp/metrics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "workload/db/room.h"

#define BUCKET_PCT 1.8
#define PRINTED_STEP_MS 0.001
#define SATURATED_PCT 90.0

struct bucket {
    double milliseconds, count;
};

struct histogram {
    VEC_FIELDS(struct bucket);
    double total;
};

static double cpu_seconds(const struct service_cost *cost)
{
    return cost->server.user_s + cost->server.sys_s + cost->client.user_s + cost->client.sys_s;
}

void oltp_check_overhead(const struct db *db, const struct service_cost *whole,
                         const struct service_cost *overhead)
{
    if (cpu_seconds(overhead) > cpu_seconds(whole) / 3)
        notes_add(db->fixture->notes, "short-trials",
                  "Opening and closing sessions took over a third of a trial's CPU time. That is "
                  "taken off the CPU metrics, but sysbench counts the closing in tps, so the cost "
                  "may be understated. Raise --param time.");
}

/* "       1.007 |******        3" */
static bool parse_bucket(const char *line, struct bucket *out)
{
    char *end;

    out->milliseconds = strtod(line, &end);
    if (end == line || !text_starts(end, " |"))
        return false;
    const char *count = end + strspn(end, " |*");
    out->count = strtod(count, &end);
    return end != count && out->count > 0;
}

static void parse_histogram(const char *text, struct histogram *out)
{
    SCOPED(strlist_release) struct strlist lines = {0};
    struct bucket bucket;

    strlist_split(&lines, text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (parse_bucket(lines.items[i], &bucket)) {
            *VEC_ADD(out) = bucket;
            out->total += bucket.count;
        }
    }
}

/* By sysbench's own rule, so that its printed percentile agrees. */
static void add_percentile(const struct histogram *histogram, const char *name, double percent,
                           struct readings *out)
{
    const double rank = floor(histogram->total * percent / 100 + 0.5);
    double seen = 0;

    for (size_t i = 0; i < histogram->count; i++) {
        const double value = fmax(histogram->items[i].milliseconds, PRINTED_STEP_MS);
        const struct metric metric = {
            .name = name,
            .unit = "s",
            .resolution_pct = fmax(BUCKET_PCT, 100 * PRINTED_STEP_MS / value),
        };

        seen += histogram->items[i].count;
        if (seen >= rank) {
            readings_add(out, &metric, value / 1000);
            return;
        }
    }
}

static void move_to_end(struct readings *readings, const char *name)
{
    for (size_t i = 0; i + 1 < readings->count; i++) {
        const struct reading reading = readings->items[i];

        if (text_equal(reading.metric.name, name)) {
            readings->items[i] = readings->items[i + 1];
            readings->items[i + 1] = reading;
        }
    }
}

bool oltp_read_output(const struct buf *output, struct readings *out, struct run_totals *totals,
                      struct error *err)
{
    struct histogram histogram = {0};

    if (!reader_read_run("sysbench", buf_str(output), output->size, out, totals, err))
        return false;
    if (totals->transactions < 1 || totals->elapsed_s <= 0)
        return error_set(err, ERROR_FAILED, "sysbench completed no transaction");
    parse_histogram(buf_str(output), &histogram);
    add_percentile(&histogram, "latency_p95", 95, out);
    add_percentile(&histogram, "latency_p99", 99, out);
    move_to_end(out, "errors"); /* from between the latencies */
    free(histogram.items);
    return true;
}

void oltp_add_rates(const struct readings *printed, const struct run_totals *totals, double wall_s,
                    struct readings *out)
{
    const struct reading *tps = readings_find(printed, "tps"), *qps = readings_find(printed, "qps");
    const double rate = totals->transactions / wall_s;

    if (!tps || !qps)
        return;
    readings_add(out, &tps->metric, rate);
    /* Both are by sysbench's clock, which their ratio is free of. */
    readings_add(out, &qps->metric, rate * qps->value / tps->value);
}

void oltp_add_cpu(const struct service_cost *cost, double transactions, struct readings *out)
{
    cost_add_cpu(out, "server", cost->server, transactions);
    cost_add_cpu(out, "client", cost->client, transactions);
}

static double utilisation(double cpu_s, uint32_t cpus, const struct run_totals *totals)
{
    return 100 * cpu_s / (cpus * totals->elapsed_s);
}

void oltp_add_cost(const struct db *db, const struct service_cost *cost,
                   const struct run_totals *totals, struct readings *out)
{
    const struct placement *cpus = &db->placement;
    const double server_s = cost->server.user_s + cost->server.sys_s;
    const double client_s = cost->client.user_s + cost->client.sys_s;
    const double client_pct = utilisation(client_s, cpus->client_count, totals);

    if (db_is_private(db)) {
        cost_add_cpu(out, "server", cost->server, totals->transactions);
        cost_add_amount(out, "page_faults", "", cost->page_faults / totals->transactions);
        cost_add_amount(out, "server_cpu", "%", utilisation(server_s, cpus->server_count, totals));
    }
    cost_add_cpu(out, "client", cost->client, totals->transactions);
    cost_add_amount(out, "client_cpu", "%", client_pct);
    if (db_is_private(db))
        cost_add_amount(out, "cpu", "%",
                        utilisation(server_s + client_s, cpus->joint_count, totals));
    cost_add_amount(out, "physical_reads", "blocks/s", cost->misses / totals->elapsed_s);
    if (db_is_private(db))
        cost_add_amount(out, "disk_read", "MiB/s", cost->disk_bytes / 0x1p20 / totals->elapsed_s);

    db_check_disk_reads(db, cost->misses, cost->disk_bytes);
    if (client_pct > SATURATED_PCT)
        notes_add(db->fixture->notes, "client-saturated",
                  "sysbench kept its CPUs (%s) over 90%% busy, so it may have set the pace and "
                  "hidden the server's cost. Give it more with --param client-cpus, or compare "
                  "server_user and server_sys.",
                  cpus->client);
}
