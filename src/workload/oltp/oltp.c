/* Workload `oltp`: sysbench or pgbench against a database server. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "link/jobs.h"
#include "workload/db/evictor.h"
#include "workload/db/fixture.h"
#include "workload/db/server.h"
#include "workload/latency.h"
#include "workload/oltp/generator.h"
#include "workload/oltp/metrics.h"
#include "workload/oltp/own_sql.h"

enum {
    ROW_BYTES = 260, /* with its share of both indexes */
    WARM_TRANSACTIONS = 100,
    LEAST_TRANSACTIONS = 50,
    UNTIMED_SEED = 1,
    MOST_WAITING = 100000, /* transactions; sysbench gives up at 131,072 */
};

/* What this visit has learnt about one case. */
struct rehearsal {
    bool done;
    struct run_totals sample;
    struct service_cost overhead; /* of connecting, preparing statements and leaving */
};

struct oltp_visit {
    struct db_server server;
    struct service_cost before;    /* the server's counters as the trial began */
    struct rehearsal rehearsals[]; /* one for each of the fixture's cases */
};

static bool set_up(struct workload_fixture *fixture, struct error *err)
{
    const struct oltp_case *first = fixture->cases[0].parsed;
    struct db_needs needs = {
        .size_params = "tables or rows",
        .load_tool = first->uses_pgbench ? "pgbench" : "sysbench",
        .load = generator_load,
    };

    for (size_t i = 0; i < fixture->case_count; i++) {
        const struct oltp_case *shape = fixture->cases[i].parsed;

        needs.uses_tcp |= shape->tcp;
        needs.longest_trial_s = fmax(needs.longest_trial_s, shape->seconds);
        if (shape->threads > needs.connections)
            needs.connections = (uint32_t)shape->threads;
    }
    needs.tables = (uint32_t)first->tables;
    needs.data_bytes = (double)first->tables * (double)first->rows * ROW_BYTES;
    snprintf(needs.data_key, sizeof needs.data_key, "oltp-%" PRIu64 "x%" PRIu64, first->tables,
             first->rows);
    return (!first->rate || latency_require_clock(fixture->basis, err)) &&
           (!first->script || own_sql_describe_data(fixture, &needs, err)) &&
           db_set_up(fixture, &first->db, &needs, err);
}

static void pace(const struct workload_case *a_case, const struct pace_ground *ground,
                 struct workload_pace *out)
{
    const struct oltp_case *shape = a_case->parsed;

    db_pace(&shape->db, shape->seconds, shape->writes ? 0 : shape->seconds, ground, out);
}

static const char *why_not_turns(const struct workload_fixture *fixture,
                                 const struct workload_case *a_case, bool own_clock)
{
    const struct oltp_case *shape = a_case->parsed;
    const char *primary = fixture->spec->primary;

    if (shape->rate)
        return LATENCY_NEEDS_WHOLE_RUNS;
    if (shape->script)
        return "a script of your own may write or wait, and that would go on between turns";
    if (!own_clock && primary && text_starts(primary, "latency"))
        return "its primary metric is a latency, which a frozen client cannot time";
    return db_why_not_turns(fixture->state, shape->writes, own_clock);
}

/* Reads as much of each table as the cache holds. */
static bool warm_cache(const struct db_server *server, struct error *err)
{
    const struct db *db = server->db;
    const double share = fmin((double)server->cache_bytes / (double)db->data_bytes, 1);
    SCOPED(buf_release) struct buf sql = {0};
    const struct oltp_case *shape = db->fixture->cases[0].parsed;

    for (uint64_t table = 1; table <= shape->tables; table++) {
        SCOPED(mem_free) char *name = text_format("sbtest%" PRIu64, table);

        db->kind->scan_sql(name, (uint64_t)ceil(share * (double)shape->rows), &sql);
    }
    return (shape->script ? own_sql_warm(server, err) : db_execute(server, buf_str(&sql), err)) ||
           service_explain(&server->service, err);
}

static bool start(struct workload_visit *visit, struct error *err)
{
    return db_visit_start(
        visit, sizeof(struct oltp_visit) + visit->fixture->case_count * sizeof(struct rehearsal),
        err);
}

static bool open_visit(struct workload_visit *visit, struct error *err)
{
    return start(visit, err) && db_visit_await(visit, err) && warm_cache(visit->state, err);
}

/* The server is asked for its misses only if it is not `frozen`. */
static bool read_counters(const struct db_server *server, bool frozen, struct service_cost *out,
                          struct error *err)
{
    *out = (struct service_cost){0};
    return (frozen || db_query_number(server, server->db->kind->misses_sql, &out->misses, err)) &&
           service_read_cost(&server->service, out, err);
}

static struct service_cost cost_between(struct service_cost before, struct service_cost after,
                                        const struct job_result *client)
{
    after.client = (struct cpu_time){client->usage.user_s, client->usage.sys_s};
    return cost_minus(after, before);
}

/* `cost` may be NULL. */
static bool run_untimed(const struct db_server *server, const struct oltp_case *shape,
                        struct limit limit, struct run_totals *totals, struct service_cost *cost,
                        struct error *err)
{
    const struct workload_fixture *fixture = server->db->fixture;
    SCOPED(job_release) struct job job = {.output = text_format("%s/untimed.out", fixture->dir)};
    SCOPED(job_result_release) struct job_result result = {0};
    SCOPED(readings_release) struct readings unused = {0};
    struct service_cost before, after;

    if (!generator_describe(server, shape, limit, UNTIMED_SEED, &job, err) ||
        (cost && !read_counters(server, false, &before, err)) ||
        !link_run(fixture->link, &job, 1, NULL, &result, NULL, err) ||
        !(link_require_success(fixture->link, &job, &result, err) ||
          generator_explain(fixture->link, &job, err)) ||
        !generator_read(server, shape, &job, &unused, totals, err) ||
        (cost && !read_counters(server, false, &after, err)))
        return false;
    if (cost)
        *cost = cost_between(before, after, &result);
    return true;
}

static uint64_t at_least_enough(const struct oltp_case *shape, double transactions)
{
    return (uint64_t)fmax(transactions, LEAST_TRANSACTIONS + 2 * (double)shape->threads);
}

static uint64_t transactions_in(const struct oltp_case *shape, const struct run_totals *sample)
{
    return at_least_enough(shape, sample->transactions / sample->elapsed_s * shape->seconds);
}

/* Warms the case's code paths, and then measures a run of one transaction. */
static bool rehearse(const struct db_server *server, const struct oltp_case *shape,
                     struct rehearsal *out, struct error *err)
{
    /* Only a run shows which indexes a script needs, and what rate is out of reach. */
    const uint64_t tenth_s = (uint64_t)fmax(shape->seconds / 10, shape->script || shape->rate);
    const struct limit warm = tenth_s ? (struct limit){.seconds = tenth_s}
                                      : (struct limit){1, WARM_TRANSACTIONS + shape->threads};
    struct run_totals totals;

    out->done =
        run_untimed(server, shape, warm, &out->sample, NULL, err) &&
        run_untimed(server, shape, (struct limit){.transactions = 1}, &totals, &out->overhead, err);
    return out->done;
}

static size_t index_of(const struct workload_visit *visit, const struct workload_case *a_case)
{
    return (size_t)(a_case - visit->fixture->cases);
}

/* A rate that is far out of reach is cut to one that is missed too, but ends with a result. */
static uint64_t rate_to_offer(const struct oltp_case *shape, const struct run_totals *sample)
{
    const double most = sample->transactions / sample->elapsed_s;

    if (shape->uses_pgbench || (double)shape->rate < 4 * most)
        return shape->rate;
    return (uint64_t)fmin((double)shape->rate, most / 2 + MOST_WAITING / shape->seconds);
}

/* In turns sysbench must not end by its clock, and it counts only whole seconds. So a time becomes
 * a count of transactions, which is found once and kept: all variants do the same work. */
static bool find_limit(const struct workload_visit *visit, size_t index, struct limit *out,
                       struct error *err)
{
    const struct workload_fixture *fixture = visit->fixture;
    const struct oltp_visit *state = visit->state;
    const struct oltp_case *shape = fixture->cases[index].parsed;
    const bool is_beside = visit->purpose == PURPOSE_BESIDE_TURNS;
    SCOPED(mem_free) char *key = text_format("%s/transactions/%zu", fixture->key, index);
    uint64_t count = checkpoint_count(fixture->checkpoint, "%s", key);

    *out = (struct limit){.transactions = 1};
    if (visit->purpose == PURPOSE_OVERHEAD)
        return true;
    if (visit->purpose != PURPOSE_IN_TURNS && !is_beside &&
        shape->seconds == floor(shape->seconds)) {
        *out = (struct limit){.seconds = (uint64_t)shape->seconds,
                              .rate = rate_to_offer(shape, &state->rehearsals[index].sample)};
        return true;
    }
    if (count == 0) {
        struct run_totals sample = state->rehearsals[index].sample;

        if (!run_untimed(&state->server, shape, (struct limit){1, transactions_in(shape, &sample)},
                         &sample, NULL, err))
            return false;
        count = transactions_in(shape, &sample);
        checkpoint_save_count(fixture->checkpoint, count, "%s", key);
    }
    out->transactions =
        is_beside ? at_least_enough(shape, (double)count / SERVICE_BESIDE_DIVISOR) : count;
    return true;
}

static bool describe(struct workload_visit *visit, const struct workload_case *a_case,
                     struct trial *out, struct error *err)
{
    struct oltp_visit *state = visit->state;
    struct db_server *server = &state->server;
    const size_t index = index_of(visit, a_case);
    struct rehearsal *rehearsal = &state->rehearsals[index];
    const bool in_turns = visit->purpose == PURPOSE_IN_TURNS;
    struct limit limit;

    if (!db_evictor_aim(server, err) ||
        (!rehearsal->done && !rehearse(server, a_case->parsed, rehearsal, err)) ||
        !find_limit(visit, index, &limit, err) ||
        !generator_describe(server, a_case->parsed, limit, db_next_seed(server, visit), &out->job,
                            err) ||
        !read_counters(server, in_turns, &state->before, err))
        return service_explain(&server->service, err);
    if (in_turns)
        service_share_turns(&server->service, "Threads started!", &out->job);
    out->is_client = true;
    return true;
}

static bool read_trial(struct workload_visit *visit, const struct workload_case *a_case,
                       const struct trial *trial, const struct job_result *result,
                       struct trial_outcome *out, struct error *err)
{
    const struct oltp_visit *state = visit->state;
    const struct db_server *server = &state->server;
    const struct oltp_case *shape = a_case->parsed;
    const struct service_cost *overhead = &state->rehearsals[index_of(visit, a_case)].overhead;
    const bool in_turns = visit->purpose == PURPOSE_IN_TURNS;
    SCOPED(readings_release) struct readings printed = {0};
    struct run_totals totals;
    struct service_cost cost;

    if (!read_counters(server, in_turns, &cost, err) ||
        !generator_read(server, shape, &trial->job, in_turns ? &printed : &out->readings, &totals,
                        err))
        return false;
    out->units = totals.transactions;
    cost = cost_between(state->before, cost, result);
    const double failed =
        shape->uses_pgbench ? oltp_check_failures(visit, a_case, &totals, &out->readings) : 0;
    if (shape->script && db_is_private(server->db))
        oltp_check_server_worked(visit, a_case, cost_minus(cost, *overhead));
    if (shape->rate) {
        /* pgbench spends the first part of its time on connecting, when nothing falls due. */
        const struct run_totals ended = {totals.transactions + failed,
                                         fmin(shape->seconds, totals.elapsed_s),
                                         (double)shape->rate};

        latency_check_rate(visit, a_case, &ended, &out->readings);
        readings_set_primary(&out->readings, "latency_p99");
    } else if (visit->purpose != PURPOSE_BESIDE_TURNS) {
        oltp_check_overhead(server->db, &cost, overhead);
    }
    if (in_turns)
        oltp_add_rates(&printed, &totals, result->wall_s, &out->readings);
    /* The overhead that comes off includes one transaction. */
    cost = cost_minus(cost, *overhead);
    totals.transactions = fmax(totals.transactions - 1, 1);
    if (in_turns)
        oltp_add_cpu(&cost, totals.transactions, &out->readings);
    else
        oltp_add_cost(server->db, &cost, &totals, &out->readings);
    return true;
}

static bool parse(const struct workload_spec *spec, const struct workload_case *a_case,
                  struct error *err)
{
    return oltp_case_parse(spec, a_case, err) && own_sql_check(a_case->parsed, err);
}

const struct workload_ops workload_oltp = {
    .name = "oltp",
    .summary = "sysbench, or your own SQL, against a private MariaDB, MySQL or PostgreSQL server",
    .unit_of_work = "transaction",
    .costs = "tps qps latency_mean latency_p50 latency_p95 latency_p99 latency_p999 server_user "
             "server_sys",
    .params = oltp_params,
    .param_count = OLTP_PARAM_COUNT,
    .parsed_size = sizeof(struct oltp_case),
    .slicing = SLICING_WITH_SERVICE,
    .budget_s = 600,
    .parse = parse,
    .pace = pace,
    .set_up = set_up,
    .why_not_turns = why_not_turns,
    .start = start,
    .open = open_visit,
    .describe = describe,
    .read = read_trial,
    .explain = db_visit_explain,
    .close = db_visit_close,
    .tear_down = db_tear_down,
};
