/* What a private server takes from a user's file. */
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "support/test.h"
#include "workload/db/settings.h"

struct outcome {
    struct db db;
    struct buf running, loading, left_out;
};

static void outcome_release(struct outcome *outcome)
{
    db_settings_release(&outcome->db.settings);
    mem_free(&outcome->db.version);
    buf_release(&outcome->running);
    buf_release(&outcome->loading);
    buf_release(&outcome->left_out);
}

static int enter_new_folder(void **state)
{
    SCOPED(mem_free) char *folder = test_scratch_dir();
    struct error err;

    (void)state;
    return chdir(folder) != 0 || !dir_make("etc/more", 0700, &err);
}

static void save(const char *path, const char *text)
{
    struct error err;

    assert_ok(file_write(path, text, strlen(text), 0600, &err));
}

static void adopt(const struct db_kind *kind, const char *version, const char *text,
                  struct outcome *out)
{
    SCOPED(config_file_release) struct config_file file = {0};
    struct error err;

    save("etc/main", text);
    assert_ok(config_file_read("etc/main", &file, &err));
    out->db = (struct db){.kind = kind, .version = text_copy(version)};
    db_settings_sort(&out->db, &file, false, &out->left_out);
    db_settings_compose(&(struct db_server){.db = &out->db}, &out->running);
    db_settings_compose(&(struct db_server){.db = &out->db, .is_loading = true}, &out->loading);
}

static void nothing_leads_out_of_the_private_folder(void **state)
{
    SCOPED(outcome_release) struct outcome got = {0};

    (void)state;
    adopt(&db_mariadb, "10.11.6-MariaDB",
          "\xef\xbb\xbf[mysqld]\r\n# a comment\n  loose-Bind-Address = 0.0.0.0\nport=3306\n"
          "skip-networking\ninnodb_temp_data_file_path = t:1M\nplugin_load = '../x.so'\n"
          "log_bin = \"/var/log/mysql/bin\"\nwsrep_cluster_address = gcomm://db2\nSSL-CA=ca.pem\n"
          "innodb_io_capacity = 1500\nreport_port=1",
          &got);
    assert_string_equal(buf_str(&got.db.settings.lines),
                        "log_bin = binlog\ninnodb_io_capacity = 1500\nreport_port=1\n");
    assert_contains(buf_str(&got.left_out),
                    "bind_address, port, skip_networking, innodb_temp_data_file_path, plugin_load "
                    "(ktoll chooses");
    assert_contains(buf_str(&got.left_out),
                    "ssl_ca (the server has no TLS); wsrep_cluster_address (it has no peers");
}

static void only_this_servers_groups_count(void **state)
{
    static const char text[] =
        "[client]\npassword = secret\n[ MySQLd ] # all\na\n[mysqld-8.0]\nb\n"
        "[mariadb-10.1]\nc\n[mariadb-10.11]\nd\n[mariadb]\ne\n[mysqld2]\nf\n";
    SCOPED(outcome_release) struct outcome mariadb = {0};
    SCOPED(outcome_release) struct outcome mysql = {0};

    (void)state;
    adopt(&db_mariadb, "10.11.6-MariaDB", text, &mariadb);
    adopt(&db_mysql, "8.0.33", text, &mysql);
    assert_string_equal(buf_str(&mariadb.db.settings.lines), "a\nd\ne\n");
    assert_string_equal(buf_str(&mysql.db.settings.lines), "a\nb\n");
    assert_string_equal(
        buf_str(&mariadb.left_out),
        "[client], [mysqld-8.0], [mariadb-10.1], [mysqld2] (this server does not read the group)");
}

static void includes_are_read_in_the_servers_order(void **state)
{
    SCOPED(outcome_release) struct outcome postgres = {0};
    SCOPED(outcome_release) struct outcome mysql = {0};

    (void)state;
    save("etc/more/20.conf", "c = 1\ninclude '../it''s #1'\n");
    save("etc/more/100.conf", "b = 1\nssl on\n");
    save("etc/more/.hidden.conf", "x = 1\n");
    save("etc/more/a.cnf", "[mysqld]\ny\n[client]\nz\n");
    save("etc/it's #1", "d = 1\n");
    adopt(&db_postgres, "15.1",
          "a = 1\ninclude_dir = 'more' # all\nINCLUDE_IF_EXISTS 'gone'\ne = 1\n", &postgres);
    assert_string_equal(buf_str(&postgres.db.settings.lines),
                        "a = 1\nb = 1\nc = 1\nd = 1\ne = 1\n");
    assert_contains(buf_str(&postgres.left_out),
                    "ssl (the server has no TLS); include_if_exists etc/gone (there is nothing");
    adopt(&db_mysql, "8.0.33", "[mysqld]\n!includedir more/\nafter\n", &mysql);
    assert_string_equal(buf_str(&mysql.db.settings.lines), "y\nafter\n");
}

static void a_file_that_includes_itself_is_refused(void **state)
{
    SCOPED(config_file_release) struct config_file file = {0};
    struct error err;

    (void)state;
    save("etc/more/loop.cnf", "!includedir .\n");
    assert_false(config_file_read("etc/more/loop.cnf", &file, &err));
    assert_int_equal(err.kind, ERROR_USAGE);
    assert_contains(err.message, "does it include itself?");
}

static void a_default_that_would_undo_a_line_gives_way(void **state)
{
    static const struct {
        const struct db_kind *kind;
        const char *line, *withdrawn;
    } cases[] = {{&db_postgres, "max_wal_senders = 10", "wal_level"},
                 {&db_mysql, "sync_binlog = 1", "skip_log_bin"},
                 {&db_mysql, "innodb_log_file_size = 1G", "innodb_redo_log_capacity"}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(outcome_release) struct outcome got = {0};

        adopt(cases[i].kind, "8.0.33", cases[i].line, &got);
        assert_contains(buf_str(&got.running), cases[i].line);
        assert_null(strstr(buf_str(&got.running), cases[i].withdrawn));
        assert_contains(buf_str(&got.loading), cases[i].withdrawn);
        assert_null(strstr(buf_str(&got.loading), cases[i].line));
    }
}

static void huge_pages_are_demanded_only_where_there_are_some(void **state)
{
    SCOPED(outcome_release) struct outcome got = {0};

    (void)state;
    adopt(&db_postgres, "15.1", "huge_pages = try\nhuge_pages = 'ON'\n", &got);
    assert_string_equal(buf_str(&got.db.settings.lines), "huge_pages = try\n");
    assert_contains(buf_str(&got.left_out), "huge_pages (the target has no");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(nothing_leads_out_of_the_private_folder, enter_new_folder),
        cmocka_unit_test_setup(only_this_servers_groups_count, enter_new_folder),
        cmocka_unit_test_setup(includes_are_read_in_the_servers_order, enter_new_folder),
        cmocka_unit_test_setup(a_file_that_includes_itself_is_refused, enter_new_folder),
        cmocka_unit_test_setup(a_default_that_would_undo_a_line_gives_way, enter_new_folder),
        cmocka_unit_test_setup(huge_pages_are_demanded_only_where_there_are_some, enter_new_folder),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
