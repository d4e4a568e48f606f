#include "workload/oltp/generator.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "workload/db/client.h"
#include "workload/latency.h"
#include "workload/oltp/own_sql.h"
#include "workload/output_metrics.h"

enum {
    MOST_OUTPUT = 1 << 20,
    MOST_LOG = 1 << 30,
    LOAD_SEED = 1,
    SPARE_S = 120, /* for connecting, and for the last transactions */
};

static void describe_sysbench(const struct db_server *server, const struct oltp_case *shape,
                              uint32_t seed, struct job *job)
{
    SCOPED(mem_free) char *script = shape->script ? own_sql_script(server->db) : NULL;

    db_tool_job(server, shape->tcp, job);
    strlist_addf(&job->argv, "--db-driver=%s", server->db->kind->driver);
    if (shape->tables)
        strlist_addf(&job->argv, "--tables=%" PRIu64, shape->tables);
    if (shape->rows)
        strlist_addf(&job->argv, "--table-size=%" PRIu64, shape->rows);
    strlist_addf(&job->argv, "--threads=%" PRIu64, shape->threads);
    strlist_addf(&job->argv, "--rand-type=%s", shape->keys);
    /* Its own seed is the second, so that short runs would read each other's cached keys. */
    strlist_addf(&job->argv, "--rand-seed=%" PRIu32, seed);
    strlist_add(&job->argv, script ? script : shape->test);
}

/* A script of the user's own need not have any data. */
static bool has_no_prepare(struct link *link, const struct job *job)
{
    SCOPED(buf_release) struct buf said = {0};
    struct error ignored;

    return link_read(link, job->output, MOST_OUTPUT, &said, &ignored) &&
           strstr(buf_str(&said), "does not implement the 'prepare' command");
}

static bool run_prepare(const struct db_server *server, struct oltp_case shape, struct error *err)
{
    const struct workload_fixture *fixture = server->db->fixture;
    SCOPED(job_release) struct job job = {.output = text_format("%s/prepare.out", fixture->dir)};
    const uint32_t cpus = link_facts(fixture->link)->cpu_count;

    shape.threads = shape.script ? 1 : shape.tables < cpus ? shape.tables : cpus;
    shape.keys = "uniform";
    shape.tcp = false;
    describe_sysbench(server, &shape, LOAD_SEED, &job);
    strlist_add(&job.argv, "prepare");
    text_assign(&job.cpus, fixture->spec->cpus);
    return link_run_step(fixture->link, &job, err) || has_no_prepare(fixture->link, &job);
}

bool generator_load(struct db_server *server, struct error *err)
{
    const struct oltp_case *shape = server->db->fixture->cases[0].parsed;

    if (shape->script && !own_sql_send_script(server->db, err))
        return false;
    return (shape->schema ? own_sql_load(server, err)
                          : shape->uses_pgbench || run_prepare(server, *shape, err)) &&
           own_sql_analyse(server, err);
}

/* It names its logs after its threads, so they get a folder. New. */
static char *log_folder(const struct db_server *server)
{
    return text_format("%s/logs", server->db->dir);
}

static bool describe_pgbench(const struct db_server *server, const struct oltp_case *shape,
                             struct limit limit, uint32_t seed, struct job *job, struct error *err)
{
    const struct db *db = server->db;
    const uint64_t cpus = db->placement.client_count;
    SCOPED(mem_free) char *script = own_sql_script(db);
    SCOPED(mem_free) char *logs = log_folder(server);

    db_tool_job(server, shape->tcp, job);
    strlist_add_all(&job->argv, "--no-vacuum", "--log", NULL);
    strlist_addf(&job->argv, "--log-prefix=%s/log", logs);
    /* The weight keeps an '@' in the path from being read as one. */
    strlist_addf(&job->argv, "--file=%s@1", script);
    strlist_addf(&job->argv, "--client=%" PRIu64, shape->threads);
    strlist_addf(&job->argv, "--jobs=%" PRIu64, shape->threads < cpus ? shape->threads : cpus);
    strlist_addf(&job->argv, "--random-seed=%" PRIu32, seed);
    if (limit.seconds)
        strlist_addf(&job->argv, "--time=%" PRIu64, limit.seconds);
    else
        strlist_addf(&job->argv, "--transactions=%" PRIu64,
                     (limit.transactions + shape->threads - 1) / shape->threads);
    return link_remove(db->fixture->link, logs, err) &&
           link_make_dir(db->fixture->link, logs, 0700, db->uid, err);
}

bool generator_describe(const struct db_server *server, const struct oltp_case *shape,
                        struct limit limit, uint32_t seed, struct job *job, struct error *err)
{
    const struct workload_fixture *fixture = server->db->fixture;

    if (shape->uses_pgbench && !describe_pgbench(server, shape, limit, seed, job, err))
        return false;
    if (!shape->uses_pgbench) {
        describe_sysbench(server, shape, seed, job);
        strlist_addf(&job->argv, "--time=%" PRIu64, limit.seconds);
        strlist_addf(&job->argv, "--events=%" PRIu64, limit.transactions);
    }
    if (limit.rate)
        strlist_addf(&job->argv, "--rate=%" PRIu64, limit.rate);
    if (!shape->uses_pgbench)
        strlist_add_all(&job->argv, "--histogram", "run", NULL);
    job->timeout_s = fixture->spec->timeout_s > 0
                         ? fixture->spec->timeout_s
                         : service_patience(fixture, shape->seconds + SPARE_S);
    return true;
}

static bool read_logs(const struct db_server *server, struct histogram *out, struct error *err)
{
    struct link *link = server->db->fixture->link;
    SCOPED(mem_free) char *folder = log_folder(server);
    SCOPED(strlist_release) struct strlist names = {0};

    if (!link_list(link, folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        SCOPED(mem_free) char *path = text_format("%s/%s", folder, names.items[i]);
        SCOPED(buf_release) struct buf log = {0};

        if (!link_read(link, path, MOST_LOG, &log, err))
            return false;
        latency_parse_pgbench(buf_str(&log), out);
    }
    return link_remove(link, folder, err);
}

static bool read_output(const struct db_server *server, const struct oltp_case *shape,
                        const struct buf *output, struct readings *out, struct run_totals *totals,
                        struct error *err)
{
    const char *tool = server->db->needs.load_tool;
    SCOPED(histogram_release) struct histogram histogram = {0};

    if (!reader_read_run(tool, buf_str(output), output->size, out, totals, err))
        return false;
    if (totals->transactions < 1 || totals->elapsed_s <= 0)
        return error_set(err, ERROR_FAILED, "%s completed no transaction", tool);
    if (!shape->uses_pgbench)
        latency_parse_sysbench(buf_str(output), &histogram);
    else if (!read_logs(server, &histogram, err))
        return false;
    if (histogram.total < totals->transactions)
        return error_set(err, ERROR_FAILED,
                         "%s timed only %.0f of %.0f transactions; the disk may be full, or the "
                         "trial too long for a log of 1 GiB",
                         tool, histogram.total, totals->transactions);
    latency_add_readings(&histogram, out);
    return true;
}

bool generator_read(const struct db_server *server, const struct oltp_case *shape,
                    const struct job *job, struct readings *out, struct run_totals *totals,
                    struct error *err)
{
    struct link *link = server->db->fixture->link;
    SCOPED(buf_release) struct buf output = {0};

    return link_read_tail(link, job->output, MOST_OUTPUT, &output, err) &&
           (read_output(server, shape, &output, out, totals, err) ||
            link_add_log_tail(link, job->output, err));
}

bool generator_explain(struct link *link, const struct job *job, struct error *err)
{
    SCOPED(buf_release) struct buf output = {0};
    SCOPED(strlist_release) struct strlist found = {0};
    struct error ignored;

    if (link_read(link, job->output, MOST_OUTPUT, &output, &ignored) &&
        output_find("^pgbench: error: (client.*)", buf_str(&output), &found))
        error_add_line(err, "Its last error: %s", found.items[1]);
    return false;
}
