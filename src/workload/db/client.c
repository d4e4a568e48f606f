#include "workload/db/client.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"

enum { SPARE_FILES = 512, QUERY_S = 120 };

void db_job(const struct db_server *server, const char *cpus, struct job *job)
{
    const struct db *db = server->db;

    job->uid = job->gid = db->uid;
    job->open_files = db_connection_limit(db) + db->needs.tables + SPARE_FILES;
    text_assign(&job->dir, server->dir ? server->dir : db->dir);
    text_assign(&job->cpus, cpus);
    strlist_add_all(&job->env, "LC_ALL=C", DB_PASSWORD_VARIABLE, NULL);
    if (db->uid)
        strlist_add_all(&job->env, "HOME=/nonexistent", "TMPDIR", NULL);
}

void db_tool_job(const struct db_server *server, bool tcp, struct job *job)
{
    db_job(server, server->db->placement.client, job);
    strlist_add(&job->argv, server->db->tool_program);
    server->db->kind->describe_tool(server, tcp, job);
}

static bool run_sql(const struct db_server *server, const char *sql, double timeout_s,
                    struct buf *output, struct error *err)
{
    const struct workload_fixture *fixture = server->db->fixture;
    SCOPED(job_release)
    struct job job = {.input = text_format("%s/query.sql", server->db->dir),
                      .output = text_format("%s/query.out", server->db->dir),
                      .timeout_s = timeout_s};

    db_job(server, server->db->placement.client, &job);
    server->db->kind->describe_sql(server, &job);
    return link_write(fixture->link, job.input, sql, strlen(sql), 0600, 0, err) &&
           link_run_step(fixture->link, &job, err) &&
           (!output || link_read_tail(fixture->link, job.output, 4096, output, err));
}

char *db_client_complaint(const struct db_server *server)
{
    SCOPED(mem_free) char *path = text_format("%s/query.out", server->db->dir);
    struct buf said = {0};
    struct error ignored;

    (void)link_read_tail(server->db->fixture->link, path, 4096, &said, &ignored);
    return buf_take(&said);
}

bool db_execute(const struct db_server *server, const char *sql, struct error *err)
{
    return run_sql(server, sql, 0, NULL, err);
}

bool db_query_number(const struct db_server *server, const char *sql, double *out,
                     struct error *err)
{
    SCOPED(buf_release) struct buf output = {0};
    SCOPED(strlist_release) struct strlist words = {0};
    char *end;

    if (!run_sql(server, sql, service_patience(server->db->fixture, QUERY_S), &output, err))
        return false;
    strlist_split(&words, buf_str(&output), " \t\n");
    const char *last = words.count ? words.items[words.count - 1] : "";
    const double value = strtod(last, &end);
    if (end == last || *end)
        return error_set(err, ERROR_FAILED, "the server gave no number for: %s", sql);
    *out = value;
    return true;
}
