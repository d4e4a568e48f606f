/* What differs between MariaDB, MySQL and PostgreSQL. */
#pragma once

#include "workload/db/db.h"
#include "workload/db/setting_rules.h"

/* A private server and its clients all work in its data folder, and meet at a socket there. This
 * name for the folder fits a socket address however deep the scratch space is. */
#define DB_HERE "/proc/self/cwd"
#define DB_USER "ktoll"
#define DB_SERVER_FOLDERS "/usr/sbin:/usr/local/sbin:/usr/libexec:/usr/local/mysql/bin"

struct db_kind {
    const char *name;
    const char *package; /* that holds the server, on Debian */
    const char *driver;  /* sysbench's */
    uint16_t default_port;
    int stop_signal;
    bool has_schemas;        /* inside a database; otherwise a schema is a database */
    const char *socket_name; /* once it listens; the port follows a name that ends in a dot */
    const char *stale_locks; /* files that a killed server leaves, with spaces between */
    const char *groups; /* of a configuration file, that the server reads; NULL if it has none */
    const struct setting_rule *setting_rules;
    uint32_t page_bytes;
    uint64_t least_cache_bytes;
    uint64_t base_memory_bytes, connection_memory_bytes; /* beyond the cache */
    uint64_t base_disk_bytes;                            /* beyond the data and its log */

    /* Each gives one number. */
    const char *data_bytes_sql, *cache_bytes_sql, *misses_sql;
    const char *before_load_sql; /* on a private server; may be NULL */
    const char *after_load_sql;  /* may be NULL */

    /* Sets db's programs and version; the server's own only for a private server. */
    bool (*find)(struct db *db, struct error *err);
    /* Writes the files from which clients take db->password. */
    bool (*write_logins)(const struct db *db, struct error *err);
    /* Each fills in the arguments of a job that db_job began. */
    bool (*describe_init)(const struct db_server *server, struct job *job, struct error *err);
    void (*describe_server)(const struct db_server *server, struct job *job);
    void (*describe_sql)(const struct db_server *server, struct job *job);
    void (*describe_tool)(const struct db_server *server, bool tcp, struct job *job);
    /* After a query failed: whether the server may be on its way up, so that waiting could help. */
    bool (*may_be_starting)(const struct db_server *server);
    /* The start of the server's configuration file. */
    void (*default_settings)(const struct db_server *server, struct buf *out);
    /* SQL that brings the rows of a sysbench table up to id `last` into the cache. */
    void (*scan_sql)(const char *table, uint64_t last, struct buf *out);
    /* For a server without direct I/O: its tables' files, to be kept out of the page cache. */
    bool (*list_buffered_files)(const struct db_server *server, struct strlist *out,
                                struct error *err);
};

extern const struct db_kind db_mariadb, db_mysql, db_postgres;

/* ERROR_USAGE. */
bool db_kind_find(const char *name, const struct db_kind **out, struct error *err);

/* Looks beside the server's program, if that is known, then on PATH, then in `more`. `names` has
 * spaces between alternatives. If there is none, the error names `package`, which is Debian's name.
 */
bool db_find_program(const struct db *db, const char *names, const char *more, const char *package,
                     char **out, struct error *err);
/* Sets db->version to what `program --version` says. */
bool db_read_version(struct db *db, const char *program, struct error *err);
/* The write-ahead log's size. */
uint64_t db_log_bytes(const struct db *db);

/* Of a row of pg_class: PostgreSQL keeps the lower ids for its own. */
#define POSTGRES_IS_USER_RELATION "oid >= 16384"
