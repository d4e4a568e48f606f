#include "workload/oltp/metrics.h"

#include "workload/db/room.h"

#define SATURATED_PCT 90.0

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
        notes_add(db->fixture->notes, NOTE_CLIENT_SATURATED,
                  "%s kept its CPUs (%s) over 90%% busy, so it may have set the pace and "
                  "hidden the server's cost. Give it more with --param client-cpus, or compare "
                  "server_user and server_sys.",
                  db->needs.load_tool, cpus->client);
}

double oltp_check_failures(const struct workload_visit *visit, const struct workload_case *a_case,
                           const struct run_totals *totals, const struct readings *readings)
{
    const struct reading *errors = readings_find(readings, "errors");
    const double failed = errors ? errors->value : 0;

    if (failed > 0.001 * totals->transactions)
        notes_add_for_case(
            visit->fixture->notes, workload_case_index(visit, a_case), NOTE_FAILED_TRANSACTIONS,
            "Over 0.1%% of a trial's transactions ended in a serialisation failure or "
            "a deadlock. pgbench drops those, so tps and the latencies are of the "
            "others alone. Use fewer threads, or spread the keys.");
    return failed;
}

void oltp_check_server_worked(const struct workload_visit *visit,
                              const struct workload_case *a_case, struct service_cost cost)
{
    if (cost.server.user_s + cost.server.sys_s < cpu_seconds(&cost) / 10)
        notes_add_for_case(visit->fixture->notes, workload_case_index(visit, a_case),
                           NOTE_OUTSIDE_SERVER,
                           "The server did under a tenth of a trial's work, and the variants reach "
                           "only the server. Does the script send it any SQL?");
}
