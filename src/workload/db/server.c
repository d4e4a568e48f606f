#include "workload/db/server.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "workload/db/evictor.h"
#include "workload/db/kind.h"
#include "workload/db/room.h"
#include "workload/db/settings.h"
#include "workload/visit.h"

enum {
    START_S = 600, /* recovery after a crash included */
    STOP_S = 600,
    FRESH_BOOT_S = 180,
    FIRST_PORT = 20000,
    PORT_COUNT = 12000, /* ends below the kernel's ephemeral range */
};

static struct link *link_of(const struct db_server *server)
{
    return server->db->fixture->link;
}

static bool add_log(const struct db_server *server, struct error *err)
{
    SCOPED(mem_free) char *log = text_format("%s.log", server->dir);

    return link_add_log_tail(link_of(server), log, err);
}

/* *ending is new, or NULL while the server runs. */
static bool wait_for_end(const struct db_server *server, double seconds, char **ending,
                         struct error *err)
{
    SCOPED(job_result_release) struct job_result result = {0};

    if (!link_wait(link_of(server), server->service, seconds, &result, err))
        return false;
    if (result.end == JOB_SIGNALLED)
        *ending =
            text_format("was killed by signal %d (%s)", result.status, strsignal(result.status));
    else if (result.end != JOB_RUNNING)
        *ending = text_format("exited with status %d", result.status);
    return true;
}

static bool survives(const struct db_server *server, double seconds, struct error *err)
{
    SCOPED(mem_free) char *ending = NULL;

    if (!wait_for_end(server, seconds, &ending, err))
        return false;
    if (!ending)
        return true;
    error_record(err, ERROR_FAILED, "the %s server %s", server->db->kind->name, ending);
    return add_log(server, err);
}

bool db_server_explain(const struct db_server *server, struct error *err)
{
    SCOPED(mem_free) char *ending = NULL;
    struct error ignored;

    /* Its clients may notice its end before its parent does. */
    if (!server->service || err->kind != ERROR_FAILED ||
        !wait_for_end(server, 0.2, &ending, &ignored))
        return false;
    error_add_line(err, "The %s server %s.", server->db->kind->name,
                   ending ? ending : "is still running");
    return add_log(server, err);
}

/* If another program takes the port first, the server cannot start, and no client connects. */
static bool choose_port(struct db_server *server, struct error *err)
{
    SCOPED(buf_release) struct buf sockets = {0};
    struct error ignored;

    (void)link_read(link_of(server), "/proc/net/tcp", 1 << 22, &sockets, &ignored);
    (void)link_read(link_of(server), "/proc/net/tcp6", 1 << 22, &sockets, &ignored);
    for (int attempt = 0; attempt < 1000; attempt++) {
        const uint32_t port = FIRST_PORT + db_random_below(PORT_COUNT);
        SCOPED(mem_free) char *used = text_format(":%04" PRIX32 " ", port);

        if (!strstr(buf_str(&sockets), used)) {
            server->port = (uint16_t)port;
            return true;
        }
    }
    return error_set(err, ERROR_FAILED, "cannot find a free TCP port: use transport=socket");
}

static bool remove_stale_locks(const struct db_server *server, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};

    strlist_split(&names, server->db->kind->stale_locks, " ");
    for (size_t i = 0; i < names.count; i++) {
        SCOPED(mem_free) char *path = text_format("%s/%s", server->dir, names.items[i]);

        if (!link_remove(link_of(server), path, err))
            return false;
    }
    return true;
}

static bool describe(struct db_server *server, struct job *job, struct error *err)
{
    const struct db *db = server->db;

    if (!remove_stale_locks(server, err) || !db_settings_write(server, err) ||
        (db->needs.uses_tcp && !server->is_loading && !choose_port(server, err)))
        return false;
    db_job(server, server->is_loading ? db->fixture->spec->cpus : db->placement.server, job);
    job->output = text_format("%s.log", server->dir);
    db->kind->describe_server(server, job);
    return true;
}

static char *socket_path(const struct db_server *server)
{
    const struct db_kind *kind = server->db->kind;

    if (!text_ends(kind->socket_name, "."))
        return text_format("%s/%s", server->dir, kind->socket_name);
    return text_format("%s/%s%u", server->dir, kind->socket_name,
                       server->port ? server->port : kind->default_port);
}

static bool wait_until_ready(const struct db_server *server, double *cache_bytes, struct error *err)
{
    SCOPED(mem_free) char *socket = socket_path(server);
    const double started = clock_now();

    for (;;) {
        const double waited = clock_now() - started;
        struct remote_info info;

        if (!survives(server, fmin(0.01 + waited / 10, 1), err) ||
            !link_stat(link_of(server), socket, &info, err))
            return false;
        if (info.kind == REMOTE_MISSING)
            error_record(err, ERROR_FAILED, "it has not opened its socket");
        else if (db_query_number(server, server->db->kind->cache_bytes_sql, cache_bytes, err))
            return true;
        else if (err->kind != ERROR_FAILED || link_is_broken(link_of(server)))
            return false;
        if (waited > db_patience(server->db, START_S)) {
            error_prefix(err, "the %s server is not ready after %.0f s", server->db->kind->name,
                         waited);
            return add_log(server, err);
        }
    }
}

bool db_server_create(struct db *db, struct db_server *server, struct error *err)
{
    SCOPED(job_release) struct job init = {.output = text_format("%s/init.log", db->dir)};
    SCOPED(job_release) struct job job = {0};
    double cache_bytes;

    *server = (struct db_server){.db = db, .is_loading = true};
    server->dir = text_format("%s/copy-0", db->dir);
    server->cache_bytes = db_loading_cache_bytes(db);
    db_job(server, NULL, &init);
    init.timeout_s = db_patience(db, START_S);
    if (!link_remove(link_of(server), server->dir, err) ||
        !link_make_dir(link_of(server), server->dir, 0700, db->uid, err) ||
        !db->kind->describe_init(server, &init, err) ||
        !link_run_step(link_of(server), &init, err) || !describe(server, &job, err) ||
        !link_spawn(link_of(server), "db-loader", &job, err))
        return false;
    server->service = text_copy("db-loader");
    return wait_until_ready(server, &cache_bytes, err);
}

static bool has_just_booted(struct link *link)
{
    SCOPED(buf_release) struct buf uptime = {0};
    struct error ignored;

    return link_read(link, "/proc/uptime", 64, &uptime, &ignored) &&
           strtod(buf_str(&uptime), NULL) < FRESH_BOOT_S;
}

bool db_server_reach(struct db *db, struct db_server *server, struct error *err)
{
    double cache_bytes;

    *server = (struct db_server){.db = db};
    while (!db_query_number(server, db->kind->cache_bytes_sql, &cache_bytes, err)) {
        if (err->kind != ERROR_FAILED || db_login_was_refused(server) ||
            !has_just_booted(link_of(server)))
            return error_wrap(err, "cannot log in to %s", db->needs.address);
        if (!clock_sleep(1, err))
            return false;
    }
    server->cache_bytes = (uint64_t)cache_bytes;
    return true;
}

bool db_server_open(struct workload_visit *visit, struct db_server *server, struct error *err)
{
    struct db *db = visit->fixture->state;
    SCOPED(job_release) struct job job = {0};
    const char *name;
    double actual = 0;

    *server = (struct db_server){.db = db, .cache_bytes = db->cache_bytes};
    if (!db_is_private(db))
        return db_server_reach(db, server, err);
    server->dir = text_format("%s/copy-%zu", db->dir, visit->slot);
    if (!link_make_dir(link_of(server), db->fixture->scratch, db->uid ? 0711 : 0700, 0, err) ||
        !describe(server, &job, err) || !workload_start_service(visit, &job, &name, err))
        return false;
    server->service = text_copy(name);
    if (!wait_until_ready(server, &actual, err))
        return false;
    if (fabs(actual / (double)db->cache_bytes - 1) > 0.05)
        notes_add(db->fixture->notes, "cache-resized", "%s rounded %s from %.0f MiB to %.0f MiB.",
                  db->kind->name, db->needs.cache_param, (double)db->cache_bytes / 0x1p20,
                  actual / 0x1p20);
    return db_evictor_aim(server, err);
}

bool db_server_close(struct db_server *server, struct error *err)
{
    const bool stopped = db_evictor_stop(server, err) &&
                         (!server->service || link_is_broken(link_of(server)) ||
                          link_kill(link_of(server), server->service, server->db->kind->stop_signal,
                                    db_patience(server->db, STOP_S), err));

    strlist_release(&server->buffered_files);
    free(server->dir);
    free(server->service);
    *server = (struct db_server){0};
    return stopped;
}
