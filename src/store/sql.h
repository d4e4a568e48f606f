/* A thin layer over SQLite, private to the store. The first failure sticks: later calls do nothing
 * and give no rows, so a sequence of statements needs one check, at its end. */
#pragma once

#include <sqlite3.h>
#include <stdint.h>

#include "base/error.h"
#include "base/strlist.h"
#include "base/strmap.h"

struct sql_statement {
    const char *text;
    sqlite3_stmt *prepared;
};

/* All zeros is closed. */
struct sql {
    sqlite3 *db;
    char *path;
    VEC(struct sql_statement) statements;
    bool failed;
    struct error failure;
};

/* `uri_query`, such as "immutable=1", may be NULL. */
void sql_open(struct sql *sql, const char *path, int flags, const char *uri_query);
void sql_close(struct sql *sql);

/* Statements without parameters, whose rows are ignored. */
void sql_script(struct sql *sql, const char *text);
/* `text` is a literal. `types` has a letter for each argument: i for int64_t, r for double, and t
 * for a string (or NULL), which must last until the last row has been read. */
sqlite3_stmt *sql_query(struct sql *sql, const char *text, const char *types, ...);
bool sql_next(struct sql *sql, sqlite3_stmt *query);
/* Runs a query to its end, and gives the first column of its first row, or 0. */
int64_t sql_finish(struct sql *sql, sqlite3_stmt *query);
#define sql_run(sql, ...) sql_finish(sql, sql_query(sql, __VA_ARGS__))
/* Runs an INSERT, and gives the new row's id. */
#define sql_insert(sql, ...) (sql_run(sql, __VA_ARGS__), sql_last_id(sql))
int64_t sql_last_id(const struct sql *sql);

/* Borrowed until the next row; NULL reads as empty. */
const char *sql_text(sqlite3_stmt *query, int column);
/* A column that must be below `limit`; if it is not, the file is damaged and this gives false. */
bool sql_index(struct sql *sql, sqlite3_stmt *query, int column, size_t limit, uint32_t *out);
/* Every row's first column, or its first two. */
void sql_read_list(struct sql *sql, sqlite3_stmt *query, struct strlist *out);
void sql_read_map(struct sql *sql, sqlite3_stmt *query, struct strmap *out);

void sql_damaged(struct sql *sql, const char *why);
/* True if all went well. Otherwise hands over the failure, and rolls back for a fresh start. */
bool sql_check(struct sql *sql, struct error *err);
