#include "workload/oltp/own_sql.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "workload/db/client.h"

enum { MOST_BYTES = 256 << 20 };

#define KEY_DIGEST "%s/own-sql"

static const struct oltp_case *shape_of(const struct workload_fixture *fixture)
{
    return fixture->cases[0].parsed;
}

/* `path` may be NULL. The text is borrowed from `file`. */
static bool read_text(const char *path, struct buf *file, const char **text, struct error *err)
{
    if (path && !file_read(path, MOST_BYTES + 1, file, err)) {
        err->kind = ERROR_USAGE;
        return false;
    }
    *text = buf_str(file);
    if (file->size > MOST_BYTES)
        return error_set(err, ERROR_USAGE,
                         "'%s' is larger than %d MiB; have the SQL generate its rows", path,
                         MOST_BYTES >> 20);
    if (strlen(*text) != file->size)
        return error_set(
            err, ERROR_USAGE,
            "'%s' is not plain text: it may be UTF-16, or compressed; save it as UTF-8", path);
    *text = text_past_mark(*text);
    return !path || (*text)[strspn(*text, " \t\r\n")] ||
           error_set(err, ERROR_USAGE, "'%s' is empty", path);
}

static bool digest_files(const struct oltp_case *shape, uint64_t *digest, size_t *size,
                         struct error *err)
{
    SCOPED(buf_release) struct buf schema = {0}, script = {0};
    const char *text;

    if (!read_text(shape->schema, &schema, &text, err) ||
        !read_text(shape->script, &script, &text, err))
        return false;
    *size = schema.size;
    buf_printf(&script, "%" PRIx64 " %" PRIu64 " %" PRIu64,
               hash_bytes(buf_str(&schema), schema.size), shape->tables, shape->rows);
    *digest = hash_bytes(script.data, script.size);
    return true;
}

bool own_sql_check(const struct oltp_case *shape, struct error *err)
{
    uint64_t digest;
    size_t size;

    return digest_files(shape, &digest, &size, err);
}

bool own_sql_describe_data(const struct workload_fixture *fixture, struct db_needs *needs,
                           struct error *err)
{
    const struct oltp_case *shape = shape_of(fixture);
    const char *former = checkpoint_text(fixture->checkpoint, KEY_DIGEST, fixture->key);
    uint64_t digest;
    size_t size;

    if (!digest_files(shape, &digest, &size, err))
        return false;
    snprintf(needs->data_key, sizeof needs->data_key, "own-%" PRIx64, digest);
    if (former && !text_equal(former, needs->data_key))
        return error_set(err, ERROR_USAGE,
                         "'%s' or its schema has changed since the run began; put it back, or "
                         "start anew",
                         shape->script);
    checkpoint_save_text(fixture->checkpoint, needs->data_key, KEY_DIGEST, fixture->key);
    /* Only a guess until it is loaded, when the room is checked again. */
    needs->data_bytes = (1 << 20) + 2 * (double)size;
    needs->size_is_unknown = true;
    needs->size_params = "the schema's rows";
    return true;
}

char *own_sql_script(const struct db *db)
{
    return text_format("%s/script.%s", db->dir,
                       shape_of(db->fixture)->uses_pgbench ? "sql" : "lua");
}

bool own_sql_send_script(const struct db *db, struct error *err)
{
    SCOPED(buf_release) struct buf file = {0};
    SCOPED(mem_free) char *path = own_sql_script(db);
    const char *text;

    return read_text(shape_of(db->fixture)->script, &file, &text, err) &&
           db_write_file(db, strrchr(path, '/') + 1, text, err);
}

bool own_sql_load(const struct db_server *server, struct error *err)
{
    const char *path = shape_of(server->db->fixture)->schema, *text;
    SCOPED(buf_release) struct buf file = {0};

    return read_text(path, &file, &text, err) &&
           (db_execute(server, text, err) || error_wrap(err, "%s", path));
}

static bool on_mysql_tables(const struct db_server *server, const char *verb, struct error *err)
{
    SCOPED(mem_free)
    char *sql = text_format(
        "SET SESSION group_concat_max_len = 16000000;\n"
        "SELECT COALESCE(CONCAT('%s TABLE ', GROUP_CONCAT('`', REPLACE(table_name, '`', '``'), "
        "'`')), 'DO 0') INTO @statement FROM information_schema.tables\n"
        "WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE';\n"
        "PREPARE statement FROM @statement; EXECUTE statement;\n",
        verb);

    return db_execute(server, sql, err);
}

/* PostgreSQL's are updated after every load. */
bool own_sql_analyse(const struct db_server *server, struct error *err)
{
    return server->db->kind->has_schemas || on_mysql_tables(server, "ANALYZE", err);
}

bool own_sql_warm(const struct db_server *server, struct error *err)
{
    if (!server->db->kind->has_schemas)
        return on_mysql_tables(server, "CHECKSUM", err);
    /* A scan would reuse a small ring of buffers. Another's server gets no extension. */
    return !db_is_private(server->db) ||
           db_execute(server,
                      "CREATE EXTENSION IF NOT EXISTS pg_prewarm;\n"
                      "SELECT sum(pg_prewarm(oid)) FROM pg_class\n"
                      "WHERE relkind IN ('r', 'i', 't', 'm') AND " POSTGRES_IS_USER_RELATION ";\n",
                      err);
}
