#include "workload/db/server.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "workload/db/evictor.h"
#include "workload/db/room.h"
#include "workload/db/settings.h"

enum { INIT_S = 600, FRESH_BOOT_S = 180, GREETING_S = 5 };

static struct link *link_of(const struct db_server *server)
{
    return server->db->fixture->link;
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

static bool launch(struct db_server *server, struct workload_visit *visit, struct error *err)
{
    const struct db *db = server->db;
    SCOPED(job_release) struct job job = {.output = text_format("%s.log", server->dir)};

    if (!remove_stale_locks(server, err) || !db_settings_write(server, err) ||
        (db->needs.uses_tcp && !server->is_loading &&
         !service_free_port(link_of(server), &server->port, err)))
        return false;
    db_job(server, server->is_loading ? db->fixture->spec->cpus : db->placement.server, &job);
    db->kind->describe_server(server, &job);
    server->service = (struct service){db->fixture, db->kind->name};
    return service_start(&server->service, visit, &job, err);
}

static char *socket_path(const struct db_server *server)
{
    const struct db_kind *kind = server->db->kind;

    if (!text_ends(kind->socket_name, "."))
        return text_format("%s/%s", server->dir, kind->socket_name);
    return text_format("%s/%s%u", server->dir, kind->socket_name,
                       server->port ? server->port : kind->default_port);
}

/* A server that takes the connection and then says nothing must not hold up the wait's messages. */
static bool learn_cache_size(struct db_server *server, struct error *err)
{
    struct db_server impatient = *server;
    double cache_bytes;

    impatient.greeting_s = (unsigned)service_patience(server->db->fixture, GREETING_S);
    if (!db_query_number(&impatient, server->db->kind->cache_bytes_sql, &cache_bytes, err))
        return false;
    server->cache_bytes = (uint64_t)cache_bytes;
    return true;
}

static enum readiness answers(void *context, struct error *err)
{
    struct db_server *server = context;
    SCOPED(mem_free) char *socket = server->dir ? socket_path(server) : NULL;
    struct remote_info info = {.kind = REMOTE_OTHER};

    if (socket && !link_stat(link_of(server), socket, &info, err))
        return SERVICE_FAILED;
    if (info.kind == REMOTE_MISSING) {
        error_record(err, ERROR_FAILED, "it has not opened its socket");
        return SERVICE_NOT_YET;
    }
    /* Twice, since it may have come up between the query and the question why that failed. */
    for (int tries = 0; tries < 2; tries++) {
        if (learn_cache_size(server, err))
            return SERVICE_READY;
        if (err->kind != ERROR_FAILED || link_is_broken(link_of(server)))
            break;
        if (server->db->kind->may_be_starting(server))
            return SERVICE_NOT_YET;
    }
    return SERVICE_FAILED;
}

bool db_server_create(struct db *db, struct db_server *server, struct error *err)
{
    SCOPED(job_release) struct job init = {.output = text_format("%s/init.log", db->dir)};

    *server = (struct db_server){.db = db, .is_loading = true};
    server->dir = text_format("%s/copy-0", db->dir);
    server->cache_bytes = db_loading_cache_bytes(db);
    db_job(server, NULL, &init);
    init.timeout_s = service_patience(db->fixture, INIT_S);
    return link_remove(link_of(server), server->dir, err) &&
           link_make_dir(link_of(server), server->dir, 0700, db->uid, err) &&
           db->kind->describe_init(server, &init, err) &&
           link_run_step(link_of(server), &init, err) && launch(server, NULL, err) &&
           service_await(&server->service, answers, server, err);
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
    struct service_wait wait = {db->fixture, db->kind->name, clock_now()};

    *server = (struct db_server){.db = db};
    for (enum readiness state; (state = answers(server, err)) != SERVICE_READY;) {
        if (state == SERVICE_FAILED || !has_just_booted(link_of(server)))
            return error_wrap(err, "cannot log in to %s", db->params->server);
        service_show_wait(&wait, err->message);
        if (!clock_sleep(1, err))
            return false;
    }
    return true;
}

bool db_server_close(struct db_server *server, struct error *err)
{
    struct error later;
    bool ok = db_evictor_stop(server, err);

    ok = service_stop(&server->service, server->db->kind->stop_signal, ok ? err : &later) && ok;
    strlist_release(&server->buffered_files);
    free(server->dir);
    return ok;
}

bool db_visit_start(struct workload_visit *visit, size_t state_size, struct error *err)
{
    struct db *db = visit->fixture->state;

    if (visit->state)
        return true;
    struct db_server *server = visit->state = mem_new(1, state_size);

    *server = (struct db_server){.db = db, .cache_bytes = db->cache_bytes};
    if (!db_is_private(db))
        return true;
    server->dir = text_format("%s/copy-%zu", db->dir, visit->slot);
    return link_make_dir(link_of(server), db->fixture->scratch, db->uid ? 0711 : 0700, 0, err) &&
           launch(server, visit, err);
}

bool db_visit_await(struct workload_visit *visit, struct error *err)
{
    struct db_server *server = visit->state;
    struct db *db = server->db;

    if (!db_is_private(db))
        return db_server_reach(db, server, err);
    if (!service_await(&server->service, answers, server, err)) {
        if (db->params->config_file && err->kind == ERROR_FAILED)
            error_add_line(
                err, "Look in %s for a line that this server refuses: it started without them.",
                db->params->config_file);
        return false;
    }
    const double wanted = (double)db->cache_bytes, actual = (double)server->cache_bytes;

    if (fabs(actual / wanted - 1) > 0.05)
        notes_add(db->fixture->notes, "cache-resized", "%s rounded %s from %.0f MiB to %.0f MiB.",
                  db->kind->name, db->params->cache_param, wanted / 0x1p20, actual / 0x1p20);
    return db_evictor_aim(server, err);
}

void db_visit_explain(struct workload_visit *visit, struct error *err)
{
    const struct db_server *server = visit->state;

    service_explain(&server->service, err);
}

bool db_visit_close(struct workload_visit *visit, struct error *err)
{
    SCOPED(mem_free) struct db_server *server = visit->state;

    visit->state = NULL;
    return db_server_close(server, err);
}
