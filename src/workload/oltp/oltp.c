/* Workload `oltp`: sysbench against a database server. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "workload/db/evictor.h"
#include "workload/db/fixture.h"
#include "workload/db/server.h"
#include "workload/oltp/case.h"
#include "workload/oltp/metrics.h"

enum {
    ROW_BYTES = 260, /* with its share of both indexes */
    MOST_OUTPUT = 1 << 20,
    WARM_TRANSACTIONS = 100,
    LEAST_TRANSACTIONS = 50,
    SPARE_S = 120, /* for connecting, and for the last transactions */
};

/* A run ends at whichever of these comes first; 0 is no limit. */
struct limit {
    uint64_t seconds, transactions;
};

/* What this visit has learnt about one case. */
struct rehearsal {
    bool done;
    struct limit limit;
    struct service_cost overhead; /* of connecting, preparing statements and leaving */
};

struct oltp_visit {
    struct db_server server;
    struct service_cost before;    /* the server's counters as the trial began */
    struct rehearsal rehearsals[]; /* one for each of the fixture's cases */
};

static void describe_sysbench(const struct db_server *server, const struct oltp_case *shape,
                              struct job *job)
{
    db_tool_job(server, shape->tcp, job);
    strlist_addf(&job->argv, "--db-driver=%s", server->db->kind->driver);
    strlist_addf(&job->argv, "--tables=%" PRIu64, shape->tables);
    strlist_addf(&job->argv, "--table-size=%" PRIu64, shape->rows);
    strlist_addf(&job->argv, "--threads=%" PRIu64, shape->threads);
    strlist_addf(&job->argv, "--rand-type=%s", shape->keys);
    /* Its own seed is the second, so that short runs would read each other's cached keys. */
    struct random random = random_stream((uint64_t)(clock_now() * 1e9), 0);
    strlist_addf(&job->argv, "--rand-seed=%" PRIu64, 1 + random_next(&random) % (INT32_MAX - 1));
    strlist_add(&job->argv, shape->test);
}

static void describe_run(const struct db_server *server, const struct oltp_case *shape,
                         struct limit limit, struct job *job)
{
    const double timeout_s = server->db->fixture->spec->timeout_s;

    describe_sysbench(server, shape, job);
    strlist_addf(&job->argv, "--time=%" PRIu64, limit.seconds);
    strlist_addf(&job->argv, "--events=%" PRIu64, limit.transactions);
    strlist_add_all(&job->argv, "--histogram", "run", NULL);
    job->timeout_s =
        timeout_s > 0 ? timeout_s : service_patience(server->db->fixture, shape->seconds + SPARE_S);
}

static bool load(struct db_server *server, struct error *err)
{
    const struct workload_fixture *fixture = server->db->fixture;
    SCOPED(job_release) struct job job = {.output = text_format("%s/prepare.out", fixture->dir)};
    SCOPED(buf_release) struct buf analyse = {0};
    const uint32_t cpus = link_facts(fixture->link)->cpu_count;
    struct oltp_case shape = *(const struct oltp_case *)fixture->cases[0].parsed;

    shape.threads = shape.tables < cpus ? shape.tables : cpus;
    shape.keys = "uniform";
    shape.tcp = false;
    describe_sysbench(server, &shape, &job);
    strlist_add(&job.argv, "prepare");
    text_assign(&job.cpus, fixture->spec->cpus);
    for (uint64_t table = 1; !server->db->kind->has_schemas && table <= shape.tables; table++)
        buf_printf(&analyse, "ANALYZE TABLE sbtest%" PRIu64 ";\n", table);
    return link_run_step(fixture->link, &job, err) && db_execute(server, buf_str(&analyse), err);
}

static bool set_up(struct workload_fixture *fixture, struct error *err)
{
    const struct oltp_case *first = fixture->cases[0].parsed;
    struct db_needs needs = {
        .size_params = "tables or rows",
        .load_tool = "sysbench",
        .load = load,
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
    return db_set_up(fixture, &first->db, &needs, err);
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
    return db_execute(server, buf_str(&sql), err) || service_explain(&server->service, err);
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

static bool read_counters(const struct db_server *server, struct service_cost *out,
                          struct error *err)
{
    *out = (struct service_cost){0};
    return db_query_number(server, server->db->kind->misses_sql, &out->misses, err) &&
           service_read_cost(&server->service, out, err);
}

static bool cost_since(const struct db_server *server, struct service_cost before,
                       const struct job_result *client, struct service_cost *out, struct error *err)
{
    if (!read_counters(server, out, err))
        return false;
    out->client = (struct cpu_time){client->usage.user_s, client->usage.sys_s};
    *out = cost_minus(*out, before);
    return true;
}

static bool read_output(const struct db_server *server, const struct job *job, struct readings *out,
                        struct run_totals *totals, struct error *err)
{
    struct link *link = server->db->fixture->link;
    SCOPED(buf_release) struct buf output = {0};

    if (!link_read(link, job->output, MOST_OUTPUT, &output, err))
        return false;
    return oltp_read_output(&output, out, totals, err) || link_add_log_tail(link, job->output, err);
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
    struct turns_result overall;
    struct service_cost before;

    describe_run(server, shape, limit, &job);
    if ((cost && !read_counters(server, &before, err)) ||
        !link_run(fixture->link, &job, 1, &(struct turns){0}, &result, &overall, err))
        return false;
    return link_require_success(fixture->link, &job, &result, err) &&
           read_output(server, &job, &unused, totals, err) &&
           (!cost || cost_since(server, before, &result, cost, err));
}

static uint64_t transactions_in(const struct oltp_case *shape, const struct run_totals *sample)
{
    const double count = sample->transactions / sample->elapsed_s * shape->seconds;

    return (uint64_t)fmax(count, LEAST_TRANSACTIONS + 2 * (double)shape->threads);
}

/* sysbench counts whole seconds. Any other time becomes a count of transactions, which is found
 * once and kept, so that all variants do the same work. */
static bool find_limit(const struct db_server *server, const struct oltp_case *shape,
                       size_t case_index, struct run_totals sample, struct limit *out,
                       struct error *err)
{
    const struct workload_fixture *fixture = server->db->fixture;
    SCOPED(mem_free) char *key = text_format("%s/transactions/%zu", fixture->key, case_index);

    if (shape->seconds == floor(shape->seconds)) {
        *out = (struct limit){.seconds = (uint64_t)shape->seconds};
        return true;
    }
    if (!checkpoint_text(fixture->checkpoint, "%s", key)) {
        if (!run_untimed(server, shape, (struct limit){1, transactions_in(shape, &sample)}, &sample,
                         NULL, err))
            return false;
        strmap_setf(&fixture->checkpoint->stored, key, "%" PRIu64, transactions_in(shape, &sample));
    }
    *out = (struct limit){.transactions =
                              strtoull(checkpoint_text(fixture->checkpoint, "%s", key), NULL, 10)};
    return true;
}

/* Warms the case's code paths, and then measures a run of one transaction. */
static bool rehearse(const struct db_server *server, const struct oltp_case *shape,
                     size_t case_index, struct rehearsal *out, struct error *err)
{
    const uint64_t tenth_s = (uint64_t)(shape->seconds / 10);
    const struct limit warm = tenth_s ? (struct limit){.seconds = tenth_s}
                                      : (struct limit){1, WARM_TRANSACTIONS + shape->threads};
    struct run_totals totals;

    out->done =
        run_untimed(server, shape, warm, &totals, NULL, err) &&
        find_limit(server, shape, case_index, totals, &out->limit, err) &&
        run_untimed(server, shape, (struct limit){.transactions = 1}, &totals, &out->overhead, err);
    return out->done;
}

static size_t index_of(const struct workload_visit *visit, const struct workload_case *a_case)
{
    return (size_t)(a_case - visit->fixture->cases);
}

static bool describe(struct workload_visit *visit, const struct workload_case *a_case,
                     struct trial *out, struct error *err)
{
    struct oltp_visit *state = visit->state;
    const size_t index = index_of(visit, a_case);
    struct rehearsal *rehearsal = &state->rehearsals[index];
    const struct oltp_case *shape = a_case->parsed;

    if (!db_evictor_aim(&state->server, err) ||
        (!rehearsal->done && !rehearse(&state->server, shape, index, rehearsal, err)) ||
        !read_counters(&state->server, &state->before, err))
        return service_explain(&state->server.service, err);
    describe_run(&state->server, shape,
                 visit->purpose == PURPOSE_OVERHEAD ? (struct limit){.transactions = 1}
                                                    : rehearsal->limit,
                 &out->job);
    out->is_client = true;
    return true;
}

static bool read_trial(struct workload_visit *visit, const struct workload_case *a_case,
                       const struct trial *trial, const struct job_result *result,
                       struct trial_outcome *out, struct error *err)
{
    const struct oltp_visit *state = visit->state;
    const struct service_cost *overhead = &state->rehearsals[index_of(visit, a_case)].overhead;
    struct run_totals totals;
    struct service_cost cost;

    if (!cost_since(&state->server, state->before, result, &cost, err) ||
        !read_output(&state->server, &trial->job, &out->readings, &totals, err))
        return false;
    out->units = totals.transactions;
    oltp_check_overhead(state->server.db, &cost, overhead);
    /* The overhead that comes off includes one transaction. */
    cost = cost_minus(cost, *overhead);
    totals.transactions = fmax(totals.transactions - 1, 1);
    oltp_add_cost(state->server.db, &cost, &totals, &out->readings);
    return true;
}

const struct workload_ops workload_oltp = {
    .name = "oltp",
    .summary = "sysbench against a private MariaDB, MySQL or PostgreSQL server",
    .unit_of_work = "transaction",
    .costs = "tps qps latency_mean latency_p95 latency_p99 server_user server_sys",
    .params = oltp_params,
    .param_count = OLTP_PARAM_COUNT,
    .parsed_size = sizeof(struct oltp_case),
    .budget_s = 600,
    .parse = oltp_case_parse,
    .set_up = set_up,
    .start = start,
    .open = open_visit,
    .describe = describe,
    .read = read_trial,
    .explain = db_visit_explain,
    .close = db_visit_close,
    .tear_down = db_tear_down,
};
