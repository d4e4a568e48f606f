/* PostgreSQL. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "workload/db/client.h"

#define TOOL_NAME "ktoll-load"

enum { DEFAULT_PORT = 5432, FIRST_USER_OID = 16384 };

/* Distributions keep each version's programs off PATH. Newest first. */
static void add_versions(struct link *link, const char *parent, const char *prefix, struct buf *out)
{
    SCOPED(strlist_release) struct strlist names = {0};
    struct error ignored;

    if (!link_list(link, parent, &names, &ignored))
        return;
    strlist_sort(&names);
    for (size_t i = names.count; i-- > 0;) {
        if (text_starts(names.items[i], prefix))
            buf_printf(out, "%s/%s/bin:", parent, names.items[i]);
    }
}

static bool find(struct db *db, struct error *err)
{
    SCOPED(buf_release) struct buf folders = {0};
    const char *package = db->kind->package;

    add_versions(db->fixture->link, "/usr/lib/postgresql", "", &folders);
    add_versions(db->fixture->link, "/usr", "pgsql-", &folders);
    buf_puts(&folders, "/usr/local/pgsql/bin");
    const char *more = buf_str(&folders);
    if (db_is_private(db) &&
        (!db_find_program(db, "postgres", more, package, &db->server_program, err) ||
         !db_find_program(db, "initdb", more, package, &db->init_program, err) ||
         !db_read_version(db, db->server_program, err)))
        return false;
    return db_find_program(db, "psql", more, "postgresql-client", &db->sql_program, err) &&
           db_find_program(db, "pg_isready", more, "postgresql-client", &db->ping_program, err);
}

static bool write_logins(const struct db *db, struct error *err)
{
    SCOPED(buf_release) struct buf line = {0};

    buf_puts(&line, "*:*:*:*:");
    for (const char *at = db->password; *at; at++) {
        if (*at == '\\' || *at == ':')
            buf_putc(&line, '\\');
        buf_putc(&line, *at);
    }
    buf_putc(&line, '\n');
    return db_write_file(db, "client.login", buf_str(&line), err);
}

/* SCRAM's key stretching protects guessable passwords, and would dominate a short trial's start. */
static bool describe_init(const struct db_server *server, struct job *job, struct error *err)
{
    (void)err;
    strlist_add_all(&job->argv, server->db->init_program, "--pgdata", server->dir,
                    "--username=" DB_USER, "--auth=md5", "--locale=C", "--encoding=UTF8",
                    "--no-sync", NULL);
    strlist_addf(&job->argv, "--pwfile=%s/password", server->db->dir);
    return true;
}

static void default_settings(const struct db_server *server, struct buf *out)
{
    const struct db *db = server->db;

    /* With mmap a killed server leaves nothing in /dev/shm. */
    buf_puts(out, "dynamic_shared_memory_type = mmap\n"
                  "restart_after_crash = off\n"
                  "wal_level = minimal\n"
                  "max_wal_senders = 0\n"
                  "jit = off\n");
    buf_printf(out, "max_connections = %" PRIu32 "\n", db_connection_limit(db));
    buf_printf(out, "max_wal_size = %" PRIu64 "MB\n", db_log_bytes(db) >> 20);
    buf_puts(out, "min_wal_size = 32MB\n");
    if (server->is_loading)
        buf_puts(out, "fsync = off\nfull_page_writes = off\nautovacuum = off\n");
}

static unsigned port_of(const struct db_server *server)
{
    if (!db_is_private(server->db))
        return server->db->params->address.port;
    return server->port ? server->port : DEFAULT_PORT;
}

static void describe_server(const struct db_server *server, struct job *job)
{
    strlist_add_all(&job->argv, server->db->server_program, "-D", server->dir,
                    "--unix_socket_directories=" DB_HERE, NULL);
    strlist_addf(&job->argv, "--config_file=%s.conf", server->dir);
    strlist_addf(&job->argv, "--shared_buffers=%" PRIu64 "kB", server->cache_bytes >> 10);
    strlist_addf(&job->argv, "--listen_addresses=%s", server->port ? "127.0.0.1" : "");
    strlist_addf(&job->argv, "--port=%u", port_of(server));
}

/* Through the environment, which every libpq program reads, and in which the user's own values
 * could lead to another server. */
static void add_endpoint(const struct db_server *server, bool tcp, struct job *job)
{
    const struct db *db = server->db;
    const struct db_address *address = &db->params->address;

    strlist_add_all(&job->env, "PGHOSTADDR", "PGSERVICE", "PGPASSWORD", "PGTARGETSESSIONATTRS",
                    NULL);
    strlist_addf(&job->env, "PGPASSFILE=%s/client.login", db->dir);
    strlist_addf(&job->env, "PGPORT=%u", port_of(server));
    strlist_addf(&job->env, "PGDATABASE=%s", address->database ? address->database : "postgres");
    if (db_is_private(db)) {
        strlist_add_all(&job->env, tcp ? "PGHOST=127.0.0.1" : "PGHOST=" DB_HERE, "PGUSER=" DB_USER,
                        "PGOPTIONS", "PGSSLMODE=disable", "PGGSSENCMODE=disable",
                        "PGCHANNELBINDING", "PGREQUIREAUTH", "PGREQUIREPEER", NULL);
        return;
    }
    strlist_addf(&job->env, "PGHOST=%s", address->host ? address->host : address->socket);
    strlist_addf(&job->env, "PGUSER=%s", address->user);
    strlist_addf(&job->env, "PGOPTIONS=-c search_path=%s", db->schema ? db->schema : "pg_temp");
}

static void describe_sql(const struct db_server *server, struct job *job)
{
    strlist_add_all(&job->argv, server->db->sql_program, "--no-psqlrc", "--no-password", "--quiet",
                    "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1", NULL);
    strlist_add(&job->env, "PGAPPNAME=ktoll");
    if (server->greeting_s)
        strlist_addf(&job->env, "PGCONNECT_TIMEOUT=%u", server->greeting_s);
    add_endpoint(server, false, job);
}

/* psql has one exit status for every connection that fails. */
static bool may_be_starting(const struct db_server *server)
{
    enum { REJECTS = 1, SILENT = 2, PING_S = 30 };
    const struct workload_fixture *fixture = server->db->fixture;
    SCOPED(job_release) struct job job = {.timeout_s = service_patience(fixture, PING_S)};
    SCOPED(job_result_release) struct job_result result = {0};
    struct error ignored;

    db_job(server, NULL, &job);
    strlist_add_all(&job.argv, server->db->ping_program, "--quiet", NULL);
    add_endpoint(server, false, &job);
    return link_run(fixture->link, &job, 1, NULL, &result, NULL, &ignored) &&
           result.end == JOB_EXITED && (result.status == REJECTS || result.status == SILENT);
}

static void describe_tool(const struct db_server *server, bool tcp, struct job *job)
{
    static const char *const variables[][2] = {
        {"PGHOST=", "host"}, {"PGPORT=", "port"}, {"PGUSER=", "user"}, {"PGDATABASE=", "db"}};

    strlist_add(&job->env, "PGAPPNAME=" TOOL_NAME);
    add_endpoint(server, tcp, job);
    if (!text_equal(server->db->needs.load_tool, "sysbench"))
        return;
    /* sysbench's own defaults would override the environment. */
    for (size_t v = 0; v < COUNT_OF(variables); v++) {
        for (size_t i = 0; i < job->env.count; i++) {
            if (text_starts(job->env.items[i], variables[v][0]))
                strlist_addf(&job->argv, "--pgsql-%s=%s", variables[v][1],
                             job->env.items[i] + strlen(variables[v][0]));
        }
    }
}

/* Through the index: a sequential scan would reuse a small ring of buffers. */
static void scan_sql(const char *table, uint64_t last, struct buf *out)
{
    buf_printf(out,
               "SET enable_seqscan = off; SET enable_bitmapscan = off;\n"
               "SET max_parallel_workers_per_gather = 0;\n"
               "SELECT count(k) FROM %s WHERE k <= %" PRIu64 ";\n"
               "SELECT count(c) + sum(k) FROM %s WHERE id <= %" PRIu64 ";\n",
               table, last, table, last);
}

static bool add_user_files(struct link *link, const char *folder, struct strlist *out,
                           struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};

    if (!link_list(link, folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        char *end;

        if (strtoul(names.items[i], &end, 10) >= FIRST_USER_OID && *end != '_')
            strlist_addf(out, "%s/%s", folder, names.items[i]);
    }
    return true;
}

static bool list_buffered_files(const struct db_server *server, struct strlist *out,
                                struct error *err)
{
    double oid;

    if (!db_query_number(server, "SELECT oid FROM pg_database WHERE datname = current_database();",
                         &oid, err))
        return false;
    SCOPED(mem_free) char *folder = text_format("%s/base/%.0f", server->dir, oid);
    return add_user_files(server->db->fixture->link, folder, out, err);
}

const struct db_kind db_postgres = {
    .name = "postgres",
    .package = "postgresql",
    .driver = "pgsql",
    .default_port = DEFAULT_PORT,
    .stop_signal = SIGINT,
    .has_schemas = true,
    .socket_name = ".s.PGSQL.",
    .stale_locks = "postmaster.pid .s.PGSQL.5432 .s.PGSQL.5432.lock",
    .setting_rules = postgres_setting_rules,
    .page_bytes = 8192,
    .least_cache_bytes = 1 << 20,
    .base_memory_bytes = 48 << 20,
    .connection_memory_bytes = 3 << 20,
    .base_disk_bytes = 64 << 20,
    .data_bytes_sql =
        "SELECT greatest(sum(pg_total_relation_size(relid)), 1) FROM pg_stat_user_tables "
        "WHERE schemaname = current_schema() OR current_schema() = 'public';",
    .cache_bytes_sql = "SELECT pg_size_bytes(current_setting('shared_buffers'));",
    /* A session hands in its counters as it ends, which is just after its client has.
     * Before release 15, a reader is given a copy of them that may be half a second old. */
    .misses_sql = "DO $$ BEGIN FOR i IN 1..2000 LOOP\n"
                  "  EXIT WHEN NOT EXISTS (SELECT FROM pg_stat_get_activity(NULL)\n"
                  "                        WHERE application_name = '" TOOL_NAME "');\n"
                  "  PERFORM pg_sleep(0.002), pg_stat_clear_snapshot();\n"
                  "END LOOP;\n"
                  "IF current_setting('server_version_num')::int < 150000 THEN\n"
                  "  PERFORM pg_sleep(0.01);\n"
                  "  DECLARE ended timestamptz := clock_timestamp();\n"
                  "          copied timestamptz := pg_stat_get_snapshot_timestamp();\n"
                  "  BEGIN IF copied < ended THEN\n"
                  "    PERFORM pg_sleep_until(copied + interval '510 ms');\n"
                  "  END IF; END;\n"
                  "END IF; END $$;\n"
                  "SELECT coalesce(sum(pg_stat_get_blocks_fetched(oid)\n"
                  "                    - pg_stat_get_blocks_hit(oid)), 0)\n"
                  "FROM pg_class WHERE relnamespace = current_schema()::regnamespace\n"
                  "  OR current_schema() = 'public' AND " POSTGRES_IS_USER_RELATION ";",
    .after_load_sql = "SELECT format('VACUUM (FREEZE, ANALYZE) %s', relid::regclass)\n"
                      "FROM pg_stat_user_tables\n"
                      "WHERE schemaname = current_schema() OR current_schema() = 'public' \\gexec",
    .find = find,
    .write_logins = write_logins,
    .describe_init = describe_init,
    .describe_server = describe_server,
    .describe_sql = describe_sql,
    .describe_tool = describe_tool,
    .may_be_starting = may_be_starting,
    .default_settings = default_settings,
    .scan_sql = scan_sql,
    .list_buffered_files = list_buffered_files,
};
