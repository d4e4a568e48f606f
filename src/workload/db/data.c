#include "workload/db/data.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "link/files.h"
#include "link/jobs.h"
#include "workload/db/address.h"
#include "workload/db/apparmor.h"
#include "workload/db/room.h"
#include "workload/db/server.h"

/* The first line of a file in the data set's folder; *out is new, or NULL if there is no file. */
static bool read_marker(const struct db *db, const char *name, char **out, struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/%s", db->dir, name);
    SCOPED(buf_release) struct buf text = {0};
    struct remote_info info;

    if (!link_stat(db->fixture->link, path, &info, err) ||
        (info.kind == REMOTE_FILE && !link_read(db->fixture->link, path, 256, &text, err)))
        return false;
    *out = text.size ? text_copy_n(text.data, strcspn(text.data, "\n")) : NULL;
    return true;
}

/* Leaves db->data_bytes at 0 unless a load was completed. */
static bool read_size(struct db *db, struct error *err)
{
    SCOPED(mem_free) char *size = NULL;

    if (!read_marker(db, "loaded", &size, err))
        return false;
    db->data_bytes = size ? strtoull(size, NULL, 10) : 0;
    return true;
}

static bool write_size(const struct db *db, struct error *err)
{
    SCOPED(mem_free) char *size = text_format("%" PRIu64 "\n", db->data_bytes);

    return db_write_file(db, "loaded", size, err);
}

static bool fill(struct db *db, struct db_server *server, struct error *err)
{
    double bytes;
    const char *before = db_is_private(db) ? db->kind->before_load_sql : NULL;

    if ((before && !db_execute(server, before, err)) || !db->needs.load(server, err) ||
        (db->kind->after_load_sql && !db_execute(server, db->kind->after_load_sql, err)) ||
        !db_query_number(server, db->kind->data_bytes_sql, &bytes, err))
        return service_explain(&server->service, err);
    db->data_bytes = (uint64_t)bytes;
    return true;
}

static void announce(const struct db *db)
{
    SCOPED(buf_release) struct buf size = {0};

    format_size(&size, (uint64_t)db->needs.data_bytes);
    observer_say(db->fixture->observer, "Loading about %s into %s", buf_str(&size), db->kind->name);
}

/* As the server's user. */
static bool run_tool(const struct db *db, const char *program, const char *option,
                     const char *first, const char *second, struct error *err)
{
    SCOPED(job_release)
    struct job job = {.uid = db->uid,
                      .gid = db->uid,
                      .dir = text_copy("/"),
                      .output = text_format("%s/tool.out", db->fixture->dir)};

    strlist_add_all(&job.argv, program, option, first, second, NULL);
    return link_run_step(db->fixture->link, &job, err);
}

static bool require_reachable_folder(const struct db *db, struct error *err)
{
    SCOPED(mem_free) char *file = text_format("%s/password", db->dir);

    if (!db->uid || run_tool(db, "test", "-r", file, NULL, err))
        return true;
    if (err->kind != ERROR_FAILED || link_is_broken(db->fixture->link))
        return false;
    error_record(err, ERROR_FAILED, "the server runs as user %" PRIu32 ", who cannot reach '%s'",
                 db->uid, db->fixture->scratch);
    return error_hint(err, "Name a folder that all users may enter, such as --scratch /var/tmp.");
}

/* Before a marker, which must not survive a reset that its data does not; and before any trial,
 * which must not meet the write-back. */
static bool flush(const struct db *db, const char *dir, struct error *err)
{
    return run_tool(db, "sync", "-f", dir, NULL, err);
}

static bool load_first_copy(struct db *db, struct error *err)
{
    SCOPED(mem_free) char *dir = text_format("%s/copy-0", db->dir);
    struct db_server server;
    struct error later;

    announce(db);
    const bool created = db_server_create(db, &server, err);
    const bool loaded = created && fill(db, &server, err);
    const bool stopped = db_server_close(&server, loaded ? err : &later);

    if (!created)
        db_explain_apparmor(db, err);
    if (!loaded || !stopped)
        return error_wrap(err, "cannot load the data");
    return flush(db, dir, err) && write_size(db, err);
}

static bool count_copies(const struct db *db, size_t *count, struct error *err)
{
    for (*count = db->data_bytes > 0; *count > 0; ++*count) {
        SCOPED(mem_free) char *name = text_format("copy-%zu.complete", *count);
        SCOPED(mem_free) char *marker = NULL;

        if (!read_marker(db, name, &marker, err))
            return false;
        if (!marker)
            break;
    }
    return true;
}

static bool make_copy(const struct db *db, size_t slot, struct error *err)
{
    SCOPED(mem_free) char *from = text_format("%s/copy-0/.", db->dir);
    SCOPED(mem_free) char *to = text_format("%s/copy-%zu", db->dir, slot);
    SCOPED(mem_free) char *marker = text_format("copy-%zu.complete", slot);

    return link_remove(db->fixture->link, to, err) &&
           link_make_dir(db->fixture->link, to, 0700, db->uid, err) &&
           run_tool(db, "cp", "-pR", from, to, err) && flush(db, to, err) &&
           db_write_file(db, marker, "complete\n", err);
}

static bool provide_password(struct db *db, struct error *err)
{
    if (db->data_bytes && !read_marker(db, "password", &db->password, err))
        return false;
    if (!db->password) {
        db->password = db_random_hex(16);
        db->data_bytes = 0;
    }
    return db_write_file(db, "password", db->password, err) && db->kind->write_logins(db, err);
}

bool db_provide_copies(struct db *db, struct error *err)
{
    size_t copies;

    if (!read_size(db, err) || !provide_password(db, err) || !require_reachable_folder(db, err))
        return false;
    if (!db->data_bytes && (!db_fit(db, db->needs.data_bytes, 0, err) || !load_first_copy(db, err)))
        return false;
    if (!count_copies(db, &copies, err) || !db_fit(db, (double)db->data_bytes, copies, err))
        return false;
    for (size_t slot = copies; slot < db->fixture->slots; slot++) {
        if (!make_copy(db, slot, err))
            return error_wrap(err, "cannot copy the data");
    }
    return true;
}

/* The host's checkpoint outlives the scratch space, so a schema is never forgotten. It is empty
 * once the schema has been dropped. */
static char *schema_key(const struct db *db)
{
    return text_format("db/schema/%s/%s", db->params->server, db->needs.data_key);
}

static bool drop(struct db *db, const char *schema, struct error *err)
{
    SCOPED(mem_free)
    char *sql =
        text_format("DROP SCHEMA IF EXISTS %s%s;", schema, db->kind->has_schemas ? " CASCADE" : "");
    SCOPED(mem_free) char *key = schema_key(db);
    const struct db_server server = {.db = db};

    free(db->schema);
    db->schema = NULL;
    if (!db_execute(&server, sql, err))
        return false;
    checkpoint_save_text(db->fixture->checkpoint, "", "%s", key);
    return true;
}

static bool is_our_schema(const char *name)
{
    return name && text_starts(name, "ktoll_") &&
           strspn(name + strlen("ktoll_"), "0123456789abcdef") == strlen(name + strlen("ktoll_"));
}

/* A connection pooler may drop the option that sets the search path, and the tables would then be
 * made, changed and vacuumed among the user's own. */
static bool require_own_schema(const struct db_server *server, struct error *err)
{
    const struct db *db = server->db;
    SCOPED(mem_free)
    char *sql = text_format("SELECT count(*) WHERE current_schema() = '%s';", db->schema);
    double is_ours;

    if (!db->kind->has_schemas)
        return true;
    if (!db_query_number(server, sql, &is_ours, err))
        return false;
    if (is_ours == 1)
        return true;
    error_record(err, ERROR_FAILED, "sessions on %s do not start in ktoll's own schema",
                 db->params->server);
    return error_hint(err, "Name the server itself: a connection pooler may drop the search_path.");
}

bool db_provide_schema(struct db *db, struct error *err)
{
    SCOPED(mem_free) char *key = schema_key(db);
    SCOPED(mem_free) char *former = text_copy(checkpoint_text(db->fixture->checkpoint, "%s", key));
    SCOPED(mem_free) char *suffix = db_random_hex(6);
    SCOPED(mem_free) char *sql = text_format("CREATE SCHEMA ktoll_%s;", suffix);
    struct db_server server;

    if (!db_password_read(db->params->password_file, &db->password, err) ||
        !db->kind->write_logins(db, err) || !read_size(db, err) ||
        !db_server_reach(db, &server, err))
        return false;
    if (is_our_schema(former) && db->data_bytes) {
        db->schema = text_copy(former);
        return true;
    }
    if (!db_write_file(db, "loaded", "", err) || (is_our_schema(former) && !drop(db, former, err)))
        return false;
    if (!db_execute(&server, sql, err))
        return error_wrap(err, "cannot create a schema on %s", db->params->server);
    db->schema = text_format("ktoll_%s", suffix);
    checkpoint_save_text(db->fixture->checkpoint, db->schema, "%s", key);
    if (!require_own_schema(&server, err))
        return false;
    announce(db);
    return (fill(db, &server, err) || error_wrap(err, "cannot load the data")) &&
           write_size(db, err);
}

/* After Ctrl-C the scratch space is gone, or going, with the former agent. */
static bool move_logins(struct db *db, struct error *err)
{
    SCOPED(mem_free) char *suffix = db_random_hex(6);

    free(db->dir);
    db->dir = text_format("%s-%s", db->fixture->scratch, suffix);
    return link_remove_at_exit(db->fixture->link, db->dir, err) &&
           link_make_dir(db->fixture->link, db->dir, 0700, 0, err) &&
           db->kind->write_logins(db, err);
}

void db_drop_schema(struct db *db)
{
    SCOPED(mem_free) char *key = schema_key(db);
    SCOPED(mem_free) char *schema = text_copy(db->schema);
    struct error err;

    if (!schema || !text_equal(checkpoint_text(db->fixture->checkpoint, "%s", key), schema))
        return;
    if (db->fixture->link && move_logins(db, &err) && drop(db, schema, &err))
        return;
    observer_say(db->fixture->observer, "Schema %s is left on %s: resume the run, or drop it",
                 schema, db->params->server);
}
