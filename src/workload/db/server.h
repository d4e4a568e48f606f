/* One running server: a private one on a copy of the data, or the existing one. */
#pragma once

#include "workload/db/db.h"

/* Owns its strings. */
struct db_server {
    struct db *db;
    char *dir;     /* its data folder; NULL for an existing server */
    char *service; /* the name of its processes, while it runs */
    uint64_t cache_bytes;
    uint16_t port; /* on loopback; 0 if it has only its socket */
    bool is_loading;
    struct strlist buffered_files; /* see evictor.h */
};

/* Starts a server on the visit's copy of the data, under its variant, or reaches the existing one.
 * Call db_server_close even after a failure. */
bool db_server_open(struct workload_visit *visit, struct db_server *server, struct error *err);
/* The same for loading: on a new, empty first copy, under no variant. */
bool db_server_create(struct db *db, struct db_server *server, struct error *err);
/* Waits for an existing server to accept ktoll's login. */
bool db_server_reach(struct db *db, struct db_server *server, struct error *err);
/* Shuts a private one down. All zeros is fine. */
bool db_server_close(struct db_server *server, struct error *err);

/* Adds whether the server still runs, and the end of its log; always false. */
bool db_server_explain(const struct db_server *server, struct error *err);

/* Sets the user, folder, limits and CPUs of a program that works with this server. */
void db_job(const struct db_server *server, const char *cpus, struct job *job);
/* The start of a job for the measuring program, logged in to this server. */
void db_tool_job(const struct db_server *server, bool tcp, struct job *job);
uint32_t db_connection_limit(const struct db *db);

/* Runs statements, for as long as they take. */
bool db_execute(const struct db_server *server, const char *sql, struct error *err);
/* The number that ends their output. */
bool db_query_number(const struct db_server *server, const char *sql, double *out,
                     struct error *err);
/* After a query failed: whether the client said that the server turned it away. */
bool db_login_was_refused(const struct db_server *server);
