/* A database for one fixture of a workload: its programs, its loaded data, and the room for both.
 *
 * Each data set has one folder in the run's scratch space, which all fixtures share:
 *   password, *.login   how clients log in
 *   loaded              the size of the data, written last
 *   copy-N/             a data folder for each slot; beside it its .complete, .conf and .log */
#pragma once

#include "workload/db/address.h"
#include "workload/db/placement.h"
#include "workload/workload.h"

struct db_server;

/* What a workload asks for. Strings are borrowed from its cases, or static. */
struct db_needs {
    const char *kind;          /* NULL: MariaDB, or MySQL where only that is installed */
    const char *address;       /* of an existing server; NULL for a private one */
    const char *password_file; /* on the controller, like config_file; either may be NULL */
    const char *config_file;
    const char *settings;    /* the workload's own lines for the server; may be NULL */
    const char *cache_param; /* the name of the parameter that sizes the cache */
    const char *size_params; /* for messages: the parameters that size the data */
    const char *client_cpus; /* see db_place */
    const char *load_tool;   /* the measuring program: "sysbench" or "pgbench" */
    char data_key[64];       /* the same for the same data */
    double data_bytes;       /* an estimate */
    double longest_trial_s;
    uint32_t connections, tables;
    bool uses_tcp;
    bool (*load)(struct db_server *server, struct error *err);
};

/* Owns its strings. */
struct db {
    struct workload_fixture *fixture;
    struct db_needs needs;
    const struct db_kind *kind;
    char *server_program, *init_program, *sql_program, *tool_program;
    char *version;
    char *dir;
    uint32_t uid; /* that a private server and its clients drop to; 0 for none */
    char *password;
    struct db_address address; /* of an existing server */
    char *schema;              /* the one that ktoll made there */
    struct db_placement placement;
    uint64_t data_bytes, cache_bytes; /* the second is 0 for an existing server */
    const struct db_server *evicted;  /* see evictor.h */
};

/* Leaves a `struct db` in fixture->state, with the data loaded and no server running. */
bool db_set_up(struct workload_fixture *fixture, const struct db_needs *needs, struct error *err);
void db_tear_down(struct workload_fixture *fixture);

static inline bool db_is_private(const struct db *db)
{
    return !db->needs.address;
}

/* Whether reads are meant to go to the disk. */
static inline bool db_exceeds_cache(const struct db *db)
{
    return db_is_private(db) && db->cache_bytes < db->data_bytes;
}

/* A deadline for something that takes at most `seconds` on real hardware. */
double db_patience(const struct db *db, double seconds);
/* A file in the data set's folder that only the server's user can read. */
bool db_write_file(const struct db *db, const char *name, const char *text, struct error *err);
/* `bytes` random bytes in hexadecimal; new. */
char *db_random_hex(size_t bytes);
uint32_t db_random_below(uint32_t limit);
