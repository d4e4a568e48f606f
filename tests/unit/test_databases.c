#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "support/test.h"
#include "workload/db/address.h"
#include "workload/db/kind.h"
#include "workload/db/room.h"
#include "workload/lio/profile.h"
#include "workload/oltp/case.h"
#include "workload/oltp/metrics.h"

static double value_of(const struct readings *readings, const char *name)
{
    const struct reading *reading = readings_find(readings, name);

    assert_non_null(reading);
    return reading ? reading->value : 0;
}

static void addresses_are_taken_apart(void **state)
{
    struct db_address address;
    struct error err;

    (void)state;
    assert_ok(db_address_parse("postgresql://app@[::1]:6432/shop", &address, &err));
    assert_ptr_equal(address.kind, &db_postgres);
    assert_string_equal(address.user, "app");
    assert_string_equal(address.host, "::1");
    assert_string_equal(address.database, "shop");
    assert_int_equal(address.port, 6432);

    assert_ok(db_address_parse("mariadb://root@?socket=/run/my sql/s", &address, &err));
    assert_null(address.host);
    assert_string_equal(address.socket, "/run/my sql/s");
    assert_int_equal(address.port, 3306);
}

static void bad_addresses_are_refused_and_never_repeated(void **state)
{
    static const char *const rows[][2] = {
        {"mysql://app:s3cret@db", "holds a password"},
        {"mysql://app:s3cret/@x@db", "holds a password"},
        {"app:s3cret@db", "holds a password"},
        {"postgres://app@db?Password=s3cret", "holds a password"},
        {"host=db password=s3cret", "holds a password"},
        {"mysql://app@db?pwd=s3cret", "?socket="},
        {"mysql://app@db:s3cret", "port"},
        {"oracle://s3cret@db", "does not start with"},
        {"mysql://s3cret", "user name"},
        {"mysql://s3cret@", "either a host or a socket"},
        {"mysql://s3cret@db?socket=/s", "either a host or a socket"},
        {"mysql://app@db/s3cret", "creates its own"},
        {"mysql://app@-s3cret", "malformed host"},
        {"mysql://app@[s3cret", "lacks a ']'"},
        {"postgres://app@db/s3cret host=other", "malformed database"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct db_address address;
        struct error err;

        assert_false(db_address_parse(rows[i][0], &address, &err));
        assert_int_equal(err.kind, ERROR_USAGE);
        assert_contains(err.message, rows[i][1]);
        assert_null(strstr(err.message, "s3cret"));
    }
}

static void a_cache_is_a_size_or_a_share(void **state)
{
    static const char *const bad[] = {"", "0", "0%", "-5%", "big", "2000%", "10%G"};
    struct error err;
    struct db_cache cache;

    (void)state;
    assert_ok(db_cache_parse("25%", &cache, &err));
    assert_int_equal(db_cache_bytes(&cache, 4000), 1000);
    assert_ok(db_cache_parse("100G", &cache, &err));
    assert_int_equal(db_cache_bytes(&cache, 4000), 100ULL << 30);
    assert_ok(db_cache_parse("auto", &cache, &err));
    assert_in_range(db_cache_bytes(&cache, 1e9), 1200000000, 1400000000);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(db_cache_parse(bad[i], &cache, &err));
}

static double default_seconds(const char *threads)
{
    struct oltp_case shape;
    struct workload_case a_case = {.parsed = &shape};
    struct error err;

    for (const struct param_def *param = oltp_params; param < oltp_params + OLTP_PARAM_COUNT;
         param++) {
        if (param->fallback)
            strmap_set(&a_case.params, param->name, param->fallback);
    }
    strmap_set(&a_case.params, "threads", threads);
    assert_ok(oltp_case_parse(NULL, &a_case, &err));
    strmap_release(&a_case.params);
    return shape.seconds;
}

static void more_threads_get_a_longer_trial(void **state)
{
    (void)state;
    assert_near(default_seconds("1"), 1, 0);
    assert_near(default_seconds("33"), 2, 0);
    assert_near(default_seconds("256"), 8, 0);
}

static void a_client_is_saturated_on_one_cpu_or_all(void **state)
{
    static const double busy[][2] = {{0.8, false}, {0.97, true}, {2.5, false}, {3.8, true}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(busy); i++) {
        const struct service_cost cost = {.client = {busy[i][0], busy[i][0]}};

        assert_int_equal(cost_client_is_saturated(&cost, 2, 4), busy[i][1]);
    }
}

static void cost_is_per_transaction_less_the_overhead(void **state)
{
    SCOPED(readings_release) struct readings readings = {0};
    SCOPED(notes_release) struct notes notes = {0};
    struct workload_fixture fixture = {.notes = &notes};
    char client_cpus[] = "3";
    const struct db db = {.fixture = &fixture,
                          .params = &(struct db_params){0},
                          .kind = &db_mariadb,
                          .placement = {NULL, client_cpus, 3, 1, 4},
                          .data_bytes = 100,
                          .cache_bytes = 25};
    const struct service_cost whole = {{2.5, 1.0}, {1.9, 0.1}, 1010, 16384 * 500, 900};
    const struct service_cost overhead = {{0.25, 0.25}, {0, 0.15}, 10, 0, 400};
    const struct service_cost cost = cost_minus(whole, overhead);

    (void)state;
    oltp_add_cost(&db, &cost, &(struct run_totals){1000, 2}, &readings);
    assert_near(value_of(&readings, "server_user"), 0.00225, 1e-12);
    assert_near(value_of(&readings, "server_sys"), 0.00075, 1e-12);
    assert_near(value_of(&readings, "client_user"), 0.00185, 1e-12);
    assert_near(value_of(&readings, "client_sys"), 0, 1e-12);
    assert_near(value_of(&readings, "server_cpu"), 50, 1e-9);
    assert_near(value_of(&readings, "client_cpu"), 92.5, 1e-9);
    assert_near(value_of(&readings, "cpu"), 60.625, 1e-9);
    assert_near(value_of(&readings, "physical_reads"), 500, 1e-9);
    assert_near(value_of(&readings, "page_faults"), 0.5, 1e-9);
    assert_non_null(notes_find(&notes, "client-saturated"));
    assert_non_null(notes_find(&notes, "reads-not-from-disk"));
}

#define SESSION(figures, user, sectors)                           \
    "NOTICE:  lio-session " figures "\nLOG:  QUERY STATISTICS\n"  \
    "DETAIL:  ! system usage stats:\n"                            \
    "!\t" user " s user, 0.100000 s system, 2.000100 s elapsed\n" \
    "!\t[9.000000 s user, 9.000000 s system total]\n"             \
    "!\t" sectors "/0 [99/99] filesystem blocks in/out\n"         \
    "!\t1/4 [99/99] page faults/reclaims, 0 [0] swaps\n"          \
    "!\t20/5 [99/99] voluntary/involuntary context switches\n"

static void a_load_profile_sums_its_sessions(void **state)
{
    static const char output[] =
        SESSION("1700000000.5 1700000002.5 100 0 6400 200 6600", "1.5", "0")
            SESSION("1700000001.0 1700000003.0 50 0 3200 200 3150", "0.8", "5120");
    SCOPED(readings_release) struct readings readings = {0};
    struct lio_profile profile;
    struct error err;

    (void)state;
    assert_ok(lio_profile_parse(output, &(struct lio_case){2, 1000, 64}, &profile, &err));
    lio_profile_add_readings(&profile, &readings);
    assert_near(value_of(&readings, "logical_reads"), 4000, 1e-6);
    assert_near(value_of(&readings, "db_time"), 1.6, 1e-6);
    assert_near(value_of(&readings, "db_cpu"), 1.0, 1e-6);
    assert_near(value_of(&readings, "physical_reads"), 100, 1e-6);
    assert_near(value_of(&readings, "disk_read"), 1, 1e-6);
    assert_near(value_of(&readings, "server_user"), 2.3e-4, 1e-12);
    assert_near(value_of(&readings, "page_faults"), 0.001, 1e-12);
    assert_near(value_of(&readings, "context_switches"), 0.005, 1e-12);

    assert_false(lio_profile_parse(output, &(struct lio_case){3, 1000, 64}, &profile, &err));
    assert_contains(err.message, "of 3 sessions, 2 reported");
    assert_false(lio_profile_parse(output, &(struct lio_case){2, 1000, 63}, &profile, &err));
    assert_contains(err.message, "counted 9600 reads of table blocks, where 9450 were asked for");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_are_taken_apart),
        cmocka_unit_test(bad_addresses_are_refused_and_never_repeated),
        cmocka_unit_test(a_cache_is_a_size_or_a_share),
        cmocka_unit_test(more_threads_get_a_longer_trial),
        cmocka_unit_test(a_client_is_saturated_on_one_cpu_or_all),
        cmocka_unit_test(cost_is_per_transaction_less_the_overhead),
        cmocka_unit_test(a_load_profile_sums_its_sessions),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
