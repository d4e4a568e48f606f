/* A database for one fixture of a workload: its programs, its loaded data, and the room for both.
 *
 * Each data set has one folder in the run's scratch space, which all fixtures share:
 *   password, *.login   how clients log in
 *   loaded              the size of the data, written last
 *   copy-N/             a data folder for each slot; beside it its .complete, .conf and .log */
#pragma once

#include "workload/service/placement.h"
#include "workload/service/service.h"

#define DB_PASSWORD_VARIABLE "KTOLL_DB_PASSWORD"

/* Exactly one of `host` and `socket` is set. Its strings are in `storage`, so it is never copied.
 */
struct db_address {
    const struct db_kind *kind;
    const char *user, *host;
    const char *socket;   /* PostgreSQL's is the folder that holds it */
    const char *database; /* PostgreSQL only; NULL is "postgres" */
    uint16_t port;
    char storage[1024];
};

/* So many bytes, and such a share of the data. */
struct db_cache {
    const char *text;
    double bytes, share;
};

/* The parameters that all database workloads share. Strings are borrowed from the case. */
struct db_params {
    const struct db_kind *kind; /* NULL: MariaDB, or MySQL where only that is installed */
    const char *server;         /* the address of an existing one; NULL for a private one */
    struct db_address address;
    const char *password_file, *config_file; /* on the controller; either may be NULL */
    const char *cache_param;                 /* the name of the parameter that sizes the cache */
    struct db_cache cache;
    struct client_cpus client_cpus;
};

struct db_server;

/* What a workload asks for. Strings are static. */
struct db_needs {
    const char *settings;    /* the workload's own lines for the server; may be NULL */
    const char *size_params; /* for messages: the parameters that size the data */
    const char *load_tool;   /* the measuring program: "sysbench" or "pgbench" */
    char data_key[64];       /* the same for the same data */
    double data_bytes;       /* an estimate */
    double longest_trial_s;
    uint32_t connections, tables;
    bool uses_tcp;
    bool size_is_unknown; /* until the data is loaded */
    bool is_serial;       /* one process of the server does all the work */
    bool (*load)(struct db_server *server, struct error *err);
};

/* What a private server takes from the user's file. */
struct db_settings {
    struct buf lines, for_loading;
    struct strlist displaced; /* the names of those of ktoll's defaults that give way */
    struct buf sources;       /* the files that were read, for the report */
};

/* Owns its strings. */
struct db {
    struct workload_fixture *fixture;
    const struct db_params *params; /* of its first case */
    struct db_needs needs;
    const struct db_kind *kind;
    char *server_program, *init_program, *sql_program, *ping_program, *tool_program;
    char *version;
    struct db_settings settings;
    char *dir;
    uint32_t uid; /* that a private server and its clients drop to; 0 for none */
    char *password;
    char *schema; /* the one that ktoll made on an existing server */
    struct placement placement;
    uint64_t data_bytes, cache_bytes; /* the second is 0 for an existing server */
    const struct db_server *evicted;  /* see evictor.h */
};

/* One running server: a private one on a copy of the data, or the existing one. Owns its strings.
 */
struct db_server {
    struct db *db;
    struct service service; /* never started for an existing server */
    char *dir;              /* its data folder; NULL for an existing server */
    uint64_t cache_bytes;
    uint16_t port; /* on loopback; 0 if it has only its socket */
    bool is_loading;
    unsigned greeting_s; /* that a client waits to be let in; 0 for no limit of its own */
    uint32_t seeds_drawn;
    struct strlist buffered_files; /* see evictor.h */
};

static inline bool db_is_private(const struct db *db)
{
    return !db->params->server;
}

/* Whether reads are meant to go to the disk. */
static inline bool db_exceeds_cache(const struct db *db)
{
    return db_is_private(db) && db->cache_bytes < db->data_bytes;
}

/* For a workload's `why_not_turns`. */
const char *db_why_not_turns(const struct db *db, bool writes, bool own_clock);
/* For a trial's client, from 1 to INT32_MAX - 1. All variants of a round get the same series. */
uint32_t db_next_seed(struct db_server *server, const struct workload_visit *visit);
/* A file in the data set's folder that only the server's user can read. */
bool db_write_file(const struct db *db, const char *name, const char *text, struct error *err);
/* `bytes` random bytes in hexadecimal; new. */
char *db_random_hex(size_t bytes);
uint32_t db_connection_limit(const struct db *db);
