#include "support/test.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "reader/reader.h"
#include "workload/hooks.h"
#include "workload/output_metrics.h"

#define WRK \
    "  Latency   980.00us\nRequests/sec:  10.5\n  Latency   1.02ms\nRequests/sec:  1,204.50\n"

static char *fixture(const char *name)
{
    SCOPED(mem_free) char *folder = test_source_path("tests/fixtures/readers");
    SCOPED(mem_free) char *path = text_format("%s/%s", folder, name);
    struct buf text = {0};
    struct error err;

    assert_ok(file_read(path, SIZE_MAX, &text, &err));
    return buf_take(&text);
}

static double value_of(const struct readings *readings, const char *name)
{
    const struct reading *reading = readings_find(readings, name);

    if (!reading)
        test_stop(__FILE__, __LINE__, name);
    return reading->value;
}

static void assert_primary(const char *format, const char *text, const char *name, double value)
{
    SCOPED(readings_release) struct readings readings = {0};
    struct error err;

    assert_ok(reader_read_run(format, text, strlen(text), &readings, NULL, &err));
    assert_string_equal(readings_primary(&readings)->metric.name, name);
    assert_near(value_of(&readings, name), value, value * 1e-9);
}

static void assert_fails(const char *format, const char *text, const char *part)
{
    SCOPED(readings_release) struct readings readings = {0};
    struct error err;

    assert_false(reader_read_run(format, text, strlen(text), &readings, NULL, &err));
    assert_int_equal(err.kind, ERROR_FAILED);
    assert_contains(err.message, part);
    assert_int_equal(readings.count, 0);
}

static void sysbench_gives_its_summary(void **state)
{
    SCOPED(mem_free) char *text = fixture("sysbench-oltp.txt");
    SCOPED(readings_release) struct readings readings = {0};
    const size_t first_run = (size_t)(strstr(text + 1, "sysbench 1.0") - text);
    struct run_totals totals;
    struct error err;

    (void)state;
    assert_ok(reader_read_run("sysbench", text, first_run, &readings, &totals, &err));
    assert_near(readings_primary(&readings)->value, 417.09, 0);
    assert_near(totals.transactions, 423, 0);
    assert_near(totals.elapsed_s, 423 / 417.09, 0.001);
    assert_near(value_of(&readings, "qps"), 16 * 417.09, 0.1);
    assert_near(value_of(&readings, "latency_mean"), 2 / 417.09, 1e-4);
    assert_near(readings_find(&readings, "latency_p95")->metric.resolution_pct, 1.8, 0);
    assert_fails("sysbench", text, "holds 3 results");
}

static void each_tool_gives_its_primary(void **state)
{
    static const struct {
        const char *format, *file, *name;
        double value;
    } files[] = {
        {"sysbench", "sysbench-cpu.txt", "events", 1450.9},
        {"pgbench", "pgbench-rate.txt", "latency_mean", 0.001926},
        {"awr", "load-profile.txt", "logical_reads", 2104330.7},
        {"perf", "perf-interval.txt", "wall", 0.252697947},
        {"perf", "perf-r.csv", "task-clock", 0.00206},
        {"fio", "fio.json", "iops", 631000 + 649000 + 622000 + 658000},
        {"fio", "fio-status.json", "iops", 918.693769},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        SCOPED(mem_free) char *text = fixture(files[i].file);

        assert_primary(files[i].format, text, files[i].name, files[i].value);
    }
    assert_primary(
        "statspack",
        "Load Profile  Per Second\n  DB time(s): 2.0 9.1\n  Logical reads: 9,100.5 3.0\n",
        "logical_reads", 9100.5);
    assert_primary("awr",
                   "<tr><td>Logical read (blocks):</td><td>  9.100,5</td><td>3,0</td></tr>\n",
                   "logical_reads", 9100.5);
}

static void every_time_is_understood(void **state)
{
    static const char *const texts[] = {
        "real\t1m2,500s\nuser\t0m1,000s\nsys\t0m0,250s\n",
        "real 62.50\nuser 1.00\nsys 0.25\n",
        "real\t1m 2.50s\nuser\t0m 1.00s\nsys\t0m 0.25s\n",
        "       62.50 real         1.00 user         0.25 sys\n",
        "1.00user 0.25system 1:02.50elapsed 2%CPU (0avgtext+0avgdata 900maxresident)k\n",
        "make -j 2  1.00s user 0.25s system 2% cpu 1:02.50 total\n",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        SCOPED(readings_release) struct readings readings = {0};
        struct error err;

        assert_ok(reader_read_run("time", texts[i], strlen(texts[i]), &readings, NULL, &err));
        assert_near(value_of(&readings, "wall"), 62.5, 1e-9);
        assert_near(value_of(&readings, "user"), 1, 0);
        assert_near(value_of(&readings, "sys"), 0.25, 0);
    }
}

static void a_failed_run_is_never_a_result(void **state)
{
    SCOPED(mem_free) char *crashed = fixture("sysbench-crashed.txt");
    SCOPED(mem_free) char *aborted = fixture("pgbench-aborted.txt");
    SCOPED(mem_free) char *failed = fixture("time-failed.txt");
    SCOPED(mem_free) char *whole = fixture("sysbench-cpu.txt");
    SCOPED(mem_free) char *fatal = text_format("%sFATAL: connection lost\n", whole);

    (void)state;
    assert_fails("sysbench", crashed, "ends before its summary");
    assert_fails("sysbench", fatal, "FATAL: connection lost");
    assert_fails("sysbench", "transactions: 18446744073709551610 (1.8e19 per sec.)\n", "wrapped");
    assert_fails("sysbench", "transactions: 0 (0.00 per sec.)\n", "no work");
    assert_fails("sysbench", "", "no result");
    assert_fails("pgbench", aborted, "client 0 aborted");
    assert_fails("pgbench",
                 "number of transactions actually processed: 40/100\n"
                 "tps = 9.5 (excluding connections establishing)\n",
                 "fewer transactions");
    assert_fails("time", failed, "non-zero status 1");
    assert_fails("awr", "Load Profile  Per Second\n DB Time(s): 1.0 2.0\n", "no logical reads");
    assert_fails("fio", "fio: terminating on signal 2\n{\"jobs\": [{\"read\": {\"iops\": 5}}]}",
                 "signal 2");
}

/* Reads `output` with one or two --metric options, on top of a command's own readings. */
static bool read_metrics(const char *first, const char *second, const char *primary,
                         const char *output, struct readings *readings, struct error *err)
{
    SCOPED(mem_free) char *chosen = text_copy(primary);
    SCOPED(checkpoint_release) struct checkpoint checkpoint = {0};
    struct workload_spec spec = {.primary = chosen};
    const struct workload_fixture site = {.spec = &spec, .checkpoint = &checkpoint, .key = "k"};

    strlist_add_all(&spec.metrics, first, second, NULL);
    readings_release(readings);
    readings_add(readings, &(struct metric){.name = "wall", .primary = true}, 2);

    const bool ok = output_metrics_check(&spec, err) &&
                    output_metrics_read(&site, output, NULL, readings, NULL, err) &&
                    workload_choose_primary(&spec, readings, err);
    strlist_release(&spec.metrics);
    return ok;
}

static void metrics_come_from_the_last_match(void **state)
{
    SCOPED(readings_release) struct readings readings = {0};
    struct error err;

    (void)state;
    assert_ok(read_metrics("rps:higher=sec: +([\\d,.]+)", "lat:lower=Latency +([0-9.]+[a-z]+)",
                           NULL, WRK, &readings, &err));
    assert_string_equal(readings_primary(&readings)->metric.name, "rps");
    assert_int_equal(readings_primary(&readings)->metric.better, BETTER_HIGHER);
    assert_false(readings_primary(&readings)->metric.can_be_zero);
    assert_near(value_of(&readings, "rps"), 1204.5, 0);
    assert_near(value_of(&readings, "lat"), 0.00102, 1e-12);
    assert_ok(read_metrics("rps:higher=^Requests.*", NULL, "wall", WRK, &readings, &err));
    assert_string_equal(readings_primary(&readings)->metric.name, "wall");
    assert_near(value_of(&readings, "rps"), 1204.5, 0);
}

static void bad_metrics_are_explained(void **state)
{
    static const struct {
        const char *option, *primary, *output, *part;
        enum error_kind kind;
    } faults[] = {
        {"rps=(.*)", NULL, "", "NAME:higher=REGEX", ERROR_USAGE},
        {"rps:higher=(", NULL, "", "regular expression", ERROR_USAGE},
        {"wall:lower=(.*)", NULL, "", "already", ERROR_USAGE},
        {"n:lower=(.+)", "m", "5", "only wall, n", ERROR_USAGE},
        {"n:lower=took (.*)", NULL, "nothing", "no line", ERROR_FAILED},
        {"n:lower=(.+)", NULL, "0", "above zero", ERROR_FAILED},
        {"n:lower=(.+)", NULL, "nan", "not a usable number", ERROR_FAILED},
        {"n:lower=(.+)", NULL, "18446744073709551615", "not a usable number", ERROR_FAILED},
        {"n:higher=sec: +([0-9.]+)", NULL, WRK, "a part of the number '1,204.50'", ERROR_FAILED},
        {"n:lower=([0-9.]+) ms", NULL, "took 1,234.5 ms", "number '1,234.5'", ERROR_FAILED},
        {"n:lower=([0-9.]+) ms", NULL, "took 1.200e3 ms", "number '1.200e3'", ERROR_FAILED},
        {"n:lower=([0-9.]+) ms", NULL, "took 1.2e-03 ms", "number '1.2e-03'", ERROR_FAILED},
        {"n:lower=([0-9.]+) ms", NULL, "took 1'234.5 ms", "number '1'234.5'", ERROR_FAILED},
        {"n:lower=([0-9.]+) ms", NULL, "took 1\u00a0234 ms", "only a part", ERROR_FAILED},
        {"n:lower=([0-9]+) ms", NULL, "took 12,5 ms", "number '12,5'", ERROR_FAILED},
        {"n:lower=([0-9]+) ms", NULL, "took .5 ms", "number '.5'", ERROR_FAILED},
        {"n:lower=([0-9]+) ms", NULL, "delta=-5 ms", "number '-5'", ERROR_FAILED},
        {"n:lower=.*([0-9]+) ms", NULL, "took 125 ms", "number '125'", ERROR_FAILED},
        {"n:lower=.*([0-9]+)$", NULL, "1,2,34", "part of '1,2,34'", ERROR_FAILED},
        {"n:lower=took ([0-9]+)", NULL, "took 1,234.5 200", "number '1,234.5'", ERROR_FAILED},
        {"n:lower=([0-9.]+)s", NULL, "real 1m30.5s", "part of '1m30.5s'", ERROR_FAILED},
        {"n:lower=([0-9.]+)s", NULL, "real 1h0m30s", "part of '1h0m30s'", ERROR_FAILED},
        {"n:lower=real ([0-9]+)", NULL, "real 1m30.5s", "part of '1m30.5s'", ERROR_FAILED},
        {"n:lower=([0-9.]+)elapsed", NULL, "1:02.50elapsed", "part of '1:02.50elapsed'",
         ERROR_FAILED},
        {"n:lower=p99: [0-9.]+", NULL, "p99: 10.000", "more than one number", ERROR_FAILED},
        {"n:lower=99th.*", NULL, "99th percentile: 10", "more than one number", ERROR_FAILED},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        SCOPED(readings_release) struct readings readings = {0};
        struct error err;

        assert_false(read_metrics(faults[i].option, NULL, faults[i].primary, faults[i].output,
                                  &readings, &err));
        assert_contains(err.message, faults[i].part);
        assert_int_equal(err.kind, faults[i].kind);
    }
}

static void a_metric_is_read_beside_other_numbers(void **state)
{
    static const struct {
        const char *option, *output;
        double value, step;
    } rows[] = {
        {"n:lower=p99:([0-9.]+)", "p99:10.50", 10.5, 0.01},
        {"n:lower=([0-9.]+)$", "p99:10.50", 10.5, 0.01},
        {"n:lower=([0-9.]+)$", "threads 4 123.5", 123.5, 0.1},
        {"n:lower=^a,([0-9]+),", "a,100,200", 100, 0},
        {"n:lower=.*,([0-9]+)$", "a,100,200", 200, 0},
        {"n:lower=([0-9]+)$", "1,2,345", 345, 0},
        {"n:lower=([0-9]+)$", "done...run-7", 7, 1},
        {"n:lower=([0-9.]+)s", "real 0m1.509s", 1.509, 0.001},
        {"n:lower=took (.+)", "took 1.25e3", 1250, 10},
        {"n:lower=took (.+)", "took 1.5k", 1500, 100},
        {"n:lower=took (.+)", "took 250 ms", 0.25, 0.001},
        {"n:lower=took ([0-9]+)", "took 250 ms", 250, 1},
        {"n:lower=took [0-9,]+", "took 1,250 calls", 1250, 0},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        SCOPED(readings_release) struct readings readings = {0};
        struct error err;

        assert_ok(read_metrics(rows[i].option, NULL, NULL, rows[i].output, &readings, &err));
        assert_near(value_of(&readings, "n"), rows[i].value, 1e-9);
        assert_near(readings_primary(&readings)->metric.resolution_pct,
                    100 * rows[i].step / rows[i].value, 1e-6);
    }
}

static void read_takes_the_file_and_not_the_output(void **state)
{
    SCOPED(readings_release) struct readings readings = {0};
    SCOPED(mem_free) char *text = fixture("load-profile.txt");
    char option[] = "awr:{dir}/awr.txt", unknown[] = "gatling";
    struct workload_spec spec = {.read = option};
    struct error err;

    (void)state;
    assert_ok(output_metrics_check(&spec, &err));
    assert_string_equal(output_metrics_file(&spec), "{dir}/awr.txt");
    assert_ok(output_metrics_read(&(struct workload_fixture){.spec = &spec}, "Logical reads: 1.0\n",
                                  text, &readings, NULL, &err));
    assert_near(readings_primary(&readings)->value, 2104330.7, 0);
    assert_near(value_of(&readings, "physical_reads"), 12.5, 0);
    spec.read = unknown;
    assert_false(output_metrics_check(&spec, &err));
    assert_contains(err.message, "sysbench, pgbench, awr");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sysbench_gives_its_summary),
        cmocka_unit_test(each_tool_gives_its_primary),
        cmocka_unit_test(every_time_is_understood),
        cmocka_unit_test(a_failed_run_is_never_a_result),
        cmocka_unit_test(metrics_come_from_the_last_match),
        cmocka_unit_test(bad_metrics_are_explained),
        cmocka_unit_test(a_metric_is_read_beside_other_numbers),
        cmocka_unit_test(read_takes_the_file_and_not_the_output),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
