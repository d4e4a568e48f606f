/* MariaDB and MySQL. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "workload/db/client.h"

#define SOCKET_NAME "server.sock"

/* The most that a sysbench test prepares for each table, counting BEGIN and COMMIT. */
enum { STATEMENTS_PER_TABLE = 11 };

static bool find_client(struct db *db, const char *names, const char *package, struct error *err)
{
    return db_find_program(db, names, NULL, package, &db->sql_program, err);
}

static bool find_mariadb(struct db *db, struct error *err)
{
    const char *package = db->kind->package;

    if (db_is_private(db) &&
        (!db_find_program(db, "mariadbd", DB_SERVER_FOLDERS, package, &db->server_program, err) ||
         !db_find_program(db, "mariadb-install-db", NULL, package, &db->init_program, err) ||
         !db_read_version(db, db->server_program, err)))
        return false;
    return find_client(db, "mariadb mysql", "mariadb-client-core", err);
}

static bool find_mysql(struct db *db, struct error *err)
{
    if (db_is_private(db)) {
        if (!db_find_program(db, "mysqld", DB_SERVER_FOLDERS, db->kind->package,
                             &db->server_program, err) ||
            !db_read_version(db, db->server_program, err))
            return false;
        if (strstr(db->version, "MariaDB")) {
            error_record(err, ERROR_FAILED, "%s is MariaDB, not MySQL", db->server_program);
            return error_hint(err,
                              "Use --param db=mariadb with MariaDB 10.5 or later, or install the "
                              "package %s and put its mysqld first on PATH.",
                              db->kind->package);
        }
    }
    return find_client(db, "mysql mariadb", "mysql-client", err);
}

static bool write_logins(const struct db *db, struct error *err)
{
    /* sysbench's files have two kinds of quote and no escapes. */
    const char quote = strchr(db->password, '"') ? '\'' : '"';
    SCOPED(mem_free)
    char *sysbench = text_format("mysql-password=%c%s%c\n", quote, db->password, quote);
    SCOPED(buf_release) struct buf client = {0};

    if (strchr(db->password, quote))
        return error_set(err, ERROR_USAGE,
                         "sysbench cannot read a password that holds both ' and \": use another");
    buf_printf(&client, "[client]\npassword=%c", quote);
    for (const char *at = db->password; *at; at++) {
        if (*at == '\\')
            buf_putc(&client, '\\');
        buf_putc(&client, *at);
    }
    buf_printf(&client, "%c\n", quote);
    /* From 11.4 it would refuse a server without TLS, which sysbench accepts. */
    buf_puts(&client, "[client-mariadb]\nskip-ssl-verify-server-cert\n");
    return db_write_file(db, "sysbench.login", sysbench, err) &&
           db_write_file(db, "client.login", buf_str(&client), err);
}

/* The server that loads the data runs this first. Afterwards ktoll's is the only usable account. */
static bool write_accounts(const struct db *db, const char *lock_root, struct error *err)
{
    SCOPED(mem_free)
    char *sql = text_format("CREATE DATABASE " DB_USER ";\n"
                            "CREATE USER " DB_USER "@'%%' IDENTIFIED BY '%s';\n"
                            "GRANT ALL ON " DB_USER ".* TO " DB_USER "@'%%';\n%s",
                            db->password, lock_root);

    return db_write_file(db, "accounts.sql", sql, err);
}

static bool describe_mariadb_init(const struct db_server *server, struct job *job,
                                  struct error *err)
{
    strlist_add_all(&job->argv, server->db->init_program, "--no-defaults", "--datadir=" DB_HERE,
                    "--tmpdir=" DB_HERE, "--force", "--skip-test-db",
                    "--auth-root-authentication-method=socket", "--loose-debug-no-sync",
                    "--innodb-flush-log-at-trx-commit=0", NULL);
    strlist_addf(&job->argv, "--innodb-log-file-size=%" PRIu64, db_log_bytes(server->db));
    return write_accounts(server->db, "", err);
}

static bool describe_mysql_init(const struct db_server *server, struct job *job, struct error *err)
{
    strlist_add_all(&job->argv, server->db->server_program, "--no-defaults",
                    "--initialize-insecure", "--skip-log-bin", NULL);
    strlist_addf(&job->argv, "--datadir=%s", server->dir);
    return write_accounts(server->db, "ALTER USER root@localhost ACCOUNT LOCK;\n", err);
}

static void default_settings(const struct db_server *server, struct buf *out)
{
    const struct db *db = server->db;
    const uint64_t open_tables = (uint64_t)db->needs.connections * db->needs.tables;

    buf_puts(out, "[mysqld]\n"
                  "skip_name_resolve\n"
                  "skip_log_bin\n"
                  "loose_innodb_flush_method = O_DIRECT\n"
                  "innodb_buffer_pool_load_at_startup = OFF\n"
                  "innodb_buffer_pool_dump_at_shutdown = OFF\n");
    buf_printf(out, "max_connections = %" PRIu32 "\n", db_connection_limit(db));
    buf_printf(out, "back_log = %" PRIu32 "\n", db_connection_limit(db));
    buf_printf(out, "thread_cache_size = %" PRIu32 "\n", db_connection_limit(db));
    buf_printf(out, "table_open_cache = %" PRIu64 "\n", open_tables + 400);
    buf_printf(out, "innodb_open_files = %" PRIu32 "\n", db->needs.tables + 300);
    buf_printf(out, "max_prepared_stmt_count = %" PRIu64 "\n",
               open_tables * 2 * STATEMENTS_PER_TABLE + 1000);
    /* A slow shutdown purges the load's undo log, which would otherwise fall in a trial. */
    if (server->is_loading)
        buf_puts(out, "innodb_flush_log_at_trx_commit = 0\ninnodb_doublewrite = 0\n"
                      "innodb_fast_shutdown = 0\n");
}

static void mariadb_settings(const struct db_server *server, struct buf *out)
{
    default_settings(server, out);
    buf_printf(out, "skip_ssl\ninnodb_log_file_size = %" PRIu64 "\n", db_log_bytes(server->db));
}

static void mysql_settings(const struct db_server *server, struct buf *out)
{
    default_settings(server, out);
    buf_puts(out, "secure_file_priv = NULL\ntls_version = ''\n");
    buf_printf(out, "loose_innodb_redo_log_capacity = %" PRIu64 "\n", db_log_bytes(server->db));
    /* MySQL rounds the pool up to whole chunks, which are 128M by default. */
    buf_printf(out, "innodb_buffer_pool_chunk_size = %" PRIu64 "M\n",
               (server->cache_bytes >> 20) / 512 + 1);
}

static void describe_server(const struct db_server *server, struct job *job)
{
    strlist_add(&job->argv, server->db->server_program);
    strlist_addf(&job->argv, "--defaults-file=%s.conf", server->dir);
    strlist_addf(&job->argv, "--datadir=%s", server->dir);
    strlist_addf(&job->argv, "--innodb-buffer-pool-size=%" PRIu64, server->cache_bytes);
    strlist_add_all(&job->argv, "--socket=" DB_HERE "/" SOCKET_NAME, "--tmpdir=" DB_HERE,
                    "--pid-file=server.pid", "--bind-address=127.0.0.1", NULL);
    if (server->port)
        strlist_addf(&job->argv, "--port=%u", server->port);
    else
        strlist_add(&job->argv, "--skip-networking");
    if (server->is_loading)
        strlist_addf(&job->argv, "--init-file=%s/accounts.sql", server->db->dir);
}

static void describe_mysql_server(const struct db_server *server, struct job *job)
{
    describe_server(server, job);
    /* Its X plugin would listen on every interface. */
    strlist_add(&job->argv, "--loose-mysqlx=OFF");
}

/* The client and sysbench have the same options, but for a prefix. */
static void add_endpoint(const struct db_server *server, bool tcp, const char *prefix,
                         struct job *job)
{
    const struct db_address *address = &server->db->params->address;
    const bool is_private = db_is_private(server->db);
    const char *host = !is_private ? address->host : tcp ? "127.0.0.1" : NULL;

    strlist_addf(&job->argv, "--%suser=%s", prefix, is_private ? DB_USER : address->user);
    if (host) {
        /* To this library "localhost" means the system's socket. */
        strlist_addf(&job->argv, "--%shost=%s", prefix,
                     text_equal(host, "localhost") ? "127.0.0.1" : host);
        strlist_addf(&job->argv, "--%sport=%u", prefix, is_private ? server->port : address->port);
    } else {
        strlist_addf(&job->argv, "--%shost=localhost", prefix);
        strlist_addf(&job->argv, "--%ssocket=%s", prefix,
                     is_private ? DB_HERE "/" SOCKET_NAME : address->socket);
    }
    strlist_add_all(&job->env, "MYSQL_HOST", "MYSQL_PWD", "MYSQL_TCP_PORT", "MYSQL_UNIX_PORT",
                    "MYSQL_TEST_LOGIN_FILE=/nonexistent", NULL);
}

static const char *database_of(const struct db *db)
{
    return db_is_private(db) ? DB_USER : db->schema;
}

static void describe_sql(const struct db_server *server, struct job *job)
{
    strlist_add(&job->argv, server->db->sql_program);
    strlist_addf(&job->argv, "--defaults-file=%s/client.login", server->db->dir);
    strlist_add_all(&job->argv, "--batch", "--skip-column-names", NULL);
    if (server->greeting_s)
        strlist_addf(&job->argv, "--connect-timeout=%u", server->greeting_s);
    add_endpoint(server, false, "", job);
    if (database_of(server->db))
        strlist_addf(&job->argv, "--database=%s", database_of(server->db));
}

/* The client's exit status is always 1, but it prints the error's number. */
static bool may_be_starting(const struct db_server *server)
{
    enum {
        TOO_MANY = 1040,
        NOT_IN_CLUSTER = 1047,
        SHUTTING_DOWN = 1053,
        NO_SOCKET = 2002,
        NO_PORT = 2003,
        NO_HOST = 2005,
        GONE = 2006,
        LOST = 2013
    };
    static const long passing[] = {TOO_MANY, NOT_IN_CLUSTER, SHUTTING_DOWN, NO_SOCKET,
                                   NO_PORT,  NO_HOST,        GONE,          LOST};
    SCOPED(mem_free) char *said = db_client_complaint(server);
    const char *error = strstr(said, "ERROR ");
    const long number = error ? strtol(error + strlen("ERROR "), NULL, 10) : 0;

    for (size_t i = 0; i < COUNT_OF(passing); i++) {
        if (number == passing[i])
            return true;
    }
    return false;
}

static void describe_tool(const struct db_server *server, bool tcp, struct job *job)
{
    strlist_addf(&job->argv, "--config-file=%s/sysbench.login", server->db->dir);
    strlist_addf(&job->argv, "--mysql-db=%s", database_of(server->db));
    add_endpoint(server, tcp, "mysql-", job);
}

static void scan_sql(const char *table, uint64_t last, struct buf *out)
{
    buf_printf(out,
               "SELECT COUNT(k) FROM %s FORCE INDEX (k_%s) WHERE k <= %" PRIu64 ";\n"
               "SELECT MAX(LENGTH(c)) FROM %s FORCE INDEX (PRIMARY) WHERE id <= %" PRIu64 ";\n",
               table, table + strcspn(table, "0123456789"), last, table, last);
}

#define INNODB_KIND                                                                              \
    .driver = "mysql", .default_port = 3306, .stop_signal = SIGTERM, .socket_name = SOCKET_NAME, \
    .stale_locks = SOCKET_NAME " " SOCKET_NAME ".lock server.pid",                               \
    .setting_rules = innodb_setting_rules, .may_be_starting = may_be_starting,                   \
    .page_bytes = 16384, .least_cache_bytes = 8 << 20, .connection_memory_bytes = 1 << 20,       \
    .data_bytes_sql = "SELECT GREATEST(COALESCE(SUM(data_length + index_length), 0), 1) "        \
                      "FROM information_schema.tables "                                          \
                      "WHERE table_schema = DATABASE();",                                        \
    .cache_bytes_sql = "SELECT @@innodb_buffer_pool_size;",                                      \
    .misses_sql = "SHOW GLOBAL STATUS LIKE 'Innodb_buffer_pool_reads';",                         \
    .write_logins = write_logins, .describe_sql = describe_sql, .describe_tool = describe_tool,  \
    .scan_sql = scan_sql

const struct db_kind db_mariadb = {
    .name = "mariadb",
    .package = "mariadb-server-core",
    .groups = "mysqld server mariadb mariadbd client-server galera",
    .base_memory_bytes = 128 << 20,
    .base_disk_bytes = 48 << 20,
    .find = find_mariadb,
    .describe_init = describe_mariadb_init,
    .describe_server = describe_server,
    .default_settings = mariadb_settings,
    INNODB_KIND,
};

const struct db_kind db_mysql = {
    .name = "mysql",
    .package = "mysql-server",
    .groups = "mysqld server mysql_cluster",
    .base_memory_bytes = 400 << 20,
    .base_disk_bytes = 200 << 20,
    /* What its init file creates does not get the configured character set. */
    .before_load_sql = "DROP DATABASE " DB_USER "; CREATE DATABASE " DB_USER ";",
    .find = find_mysql,
    .describe_init = describe_mysql_init,
    .describe_server = describe_mysql_server,
    .default_settings = mysql_settings,
    INNODB_KIND,
};
