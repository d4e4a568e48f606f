#include "store/sql.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

enum { BUSY_MS = 5000 };

void sql_damaged(struct sql *sql, const char *why)
{
    if (sql->failed)
        return;
    sql->failed = true;
    error_record(&sql->failure, ERROR_USAGE, "the results file '%s' is damaged: %s", sql->path,
                 why);
    error_add_line(&sql->failure, "Copy it again from where it was made, or repeat the run.");
}

static void fail(struct sql *sql)
{
    const int code = sqlite3_errcode(sql->db) & 0xff, cause = sqlite3_system_errno(sql->db);
    const bool has_cause = cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN);

    /* Our statements are fixed, so a plain error means a missing table or column. */
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        sql_damaged(sql, sqlite3_errmsg(sql->db));
    if (sql->failed)
        return;
    sql->failed = true;
    error_record(&sql->failure, ERROR_FAILED, "cannot use the results file '%s': %s", sql->path,
                 has_cause ? strerror(cause) : sqlite3_errmsg(sql->db));
    if (code == SQLITE_FULL || code == SQLITE_IOERR)
        error_add_line(&sql->failure, "Check that there is room on its disk.");
}

void sql_open(struct sql *sql, const char *path, int flags, const char *uri_query)
{
    SCOPED(mem_free) char *absolute = path_absolute(path);
    SCOPED(buf_release) struct buf uri = {0};

    buf_puts(&uri, "file://");
    for (const unsigned char *at = (const unsigned char *)absolute; *at; at++) {
        if (isalnum(*at) || *at == '/')
            buf_putc(&uri, (char)*at);
        else
            buf_printf(&uri, "%%%02X", *at);
    }
    if (uri_query)
        buf_printf(&uri, "?%s", uri_query);
    sql->path = text_copy(path);
    if (sqlite3_open_v2(buf_str(&uri), &sql->db, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK) {
        fail(sql);
        return;
    }
    sqlite3_busy_timeout(sql->db, BUSY_MS);
    /* Results files travel, so nothing in one gets to run. */
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
}

void sql_close(struct sql *sql)
{
    for (size_t i = 0; i < sql->statements.count; i++)
        sqlite3_finalize(sql->statements.items[i].prepared);
    sqlite3_close(sql->db);
    free(sql->statements.items);
    free(sql->path);
    *sql = (struct sql){0};
}

void sql_script(struct sql *sql, const char *text)
{
    if (!sql->failed && sqlite3_exec(sql->db, text, NULL, NULL, NULL) != SQLITE_OK)
        fail(sql);
}

static sqlite3_stmt *prepare(struct sql *sql, const char *text)
{
    sqlite3_stmt *prepared;

    for (size_t i = 0; i < sql->statements.count; i++) {
        if (sql->statements.items[i].text == text) {
            sqlite3_reset(sql->statements.items[i].prepared);
            return sql->statements.items[i].prepared;
        }
    }
    if (sqlite3_prepare_v2(sql->db, text, -1, &prepared, NULL) != SQLITE_OK) {
        fail(sql);
        return NULL;
    }
    *VEC_ADD(&sql->statements) = (struct sql_statement){text, prepared};
    return prepared;
}

sqlite3_stmt *sql_query(struct sql *sql, const char *text, const char *types, ...)
{
    sqlite3_stmt *query = sql->failed ? NULL : prepare(sql, text);
    int code = SQLITE_OK;
    va_list args;

    va_start(args, types);
    for (int i = 0; query && types[i] && code == SQLITE_OK; i++) {
        if (types[i] == 'i')
            code = sqlite3_bind_int64(query, i + 1, va_arg(args, int64_t));
        else if (types[i] == 'r')
            code = sqlite3_bind_double(query, i + 1, va_arg(args, double));
        else
            code = sqlite3_bind_text(query, i + 1, va_arg(args, const char *), -1, SQLITE_STATIC);
    }
    va_end(args);
    if (code != SQLITE_OK)
        fail(sql);
    return query;
}

bool sql_next(struct sql *sql, sqlite3_stmt *query)
{
    if (sql->failed)
        return false;

    const int code = sqlite3_step(query);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        fail(sql);
    return code == SQLITE_ROW;
}

int64_t sql_finish(struct sql *sql, sqlite3_stmt *query)
{
    if (!sql_next(sql, query))
        return 0;

    const int64_t first = sqlite3_column_int64(query, 0);
    while (sql_next(sql, query))
        continue;
    return first;
}

int64_t sql_last_id(const struct sql *sql)
{
    return sql->failed ? 0 : sqlite3_last_insert_rowid(sql->db);
}

const char *sql_text(sqlite3_stmt *query, int column)
{
    const unsigned char *text = sqlite3_column_text(query, column);

    return text ? (const char *)text : "";
}

bool sql_index(struct sql *sql, sqlite3_stmt *query, int column, size_t limit, uint32_t *out)
{
    const int64_t index = sqlite3_column_int64(query, column);

    if (index < 0 || (uint64_t)index >= limit) {
        sql_damaged(sql, "a row refers to one that is missing");
        return false;
    }
    *out = (uint32_t)index;
    return true;
}

void sql_read_list(struct sql *sql, sqlite3_stmt *query, struct strlist *out)
{
    while (sql_next(sql, query))
        strlist_add(out, sql_text(query, 0));
}

void sql_read_map(struct sql *sql, sqlite3_stmt *query, struct strmap *out)
{
    while (sql_next(sql, query))
        strmap_set(out, sql_text(query, 0), sql_text(query, 1));
}

bool sql_check(struct sql *sql, struct error *err)
{
    if (!sql->failed)
        return true;
    *err = sql->failure;
    for (size_t i = 0; i < sql->statements.count; i++)
        sqlite3_reset(sql->statements.items[i].prepared);
    if (sql->db && !sqlite3_get_autocommit(sql->db))
        sqlite3_exec(sql->db, "ROLLBACK", NULL, NULL, NULL);
    sql->failed = false;
    return false;
}
