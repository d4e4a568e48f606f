/* Histograms, the percentiles that come from them, and --slo. */
#include <math.h>

#include "base/random.h"
#include "base/text.h"
#include "reader/reader.h"
#include "report/slo.h"
#include "support/results.h"
#include "support/test.h"
#include "workload/latency.h"

#define SUMMARY                                                                             \
    "SQL statistics:\n    transactions:  200    (100.00 per sec.)\n"                        \
    "    queries:       3200   (1600.00 per sec.)\n    ignored errors: 3 (1.50 per sec.)\n" \
    "General statistics:\n    total time:   2.0000s\n    total number of events: 200\n"     \
    "Latency (ms):\n min: 0.03\n avg: 0.10\n max: 9.94\n 95th percentile: 0.04\n sum: 20.40\n"
#define START                                             \
    "sysbench 1.0.20 (using system LuaJIT 2.1.0-beta3)\n" \
    "Running the test with following options:\nNumber of threads: 1\nThreads started!\n"

static void sysbenchs_buckets_give_the_percentiles(void **state)
{
    SCOPED(histogram_release) struct histogram histogram = {0};
    SCOPED(readings_release) struct readings readings = {0};

    (void)state;
    latency_parse_sysbench(START
                           "Latency histogram (values are in milliseconds)\n"
                           "       value  ------------- distribution ------------- count\n"
                           "       0.031 |**************************************** 189\n"
                           "       0.036 |                                         2\n"
                           "       0.500 |*                                        6\n"
                           "       1.250 |                                         2\n"
                           "       9.940 |                                         1\n" SUMMARY,
                           &histogram);
    assert_near(histogram.total, 200, 0);
    latency_add_readings(&histogram, &readings);
    const struct reading *p95 = readings_find(&readings, "latency_p95");
    const struct reading *p99 = readings_find(&readings, "latency_p99");
    assert_near(p95->value, 0.036e-3, 1e-12);
    assert_near(p99->value, 1.25e-3, 1e-12);
    assert_near(p95->metric.resolution_pct, 100 / 36.0, 1e-9);
    assert_near(p99->metric.resolution_pct, 1.8, 1e-9);
    assert_near(readings_find(&readings, METRIC_BUCKET "0.000500")->value, 6, 0);
}

static void transactions_stay_primary_beside_percentiles(void **state)
{
    static const char output[] = START SUMMARY;
    SCOPED(histogram_release) struct histogram histogram = {0};
    SCOPED(readings_release) struct readings readings = {0};
    struct error err;

    (void)state;
    assert_ok(reader_read_run("sysbench", output, sizeof output - 1, &readings, NULL, &err));
    histogram_add(&histogram, 0.001, 200);
    latency_add_readings(&histogram, &readings);
    assert_string_equal(readings_primary(&readings)->metric.name, "tps");
}

static void a_fatal_line_voids_a_complete_summary(void **state)
{
    static const char output[] = START SUMMARY "FATAL: Lost connection to server\n";
    SCOPED(readings_release) struct readings readings = {0};
    struct run_totals totals;
    struct error err;

    (void)state;
    assert_false(reader_read_run("sysbench", output, sizeof output - 1, &readings, &totals, &err));
    assert_contains(err.message, "Lost connection");
}

static void pgbenchs_failed_transactions_have_no_time(void **state)
{
    SCOPED(histogram_release) struct histogram histogram = {0};

    (void)state;
    latency_parse_pgbench("0 1 30000 0 1700000000 5 29000\n1 1 failed 0 1700000000 9 3\n"
                          "0 2 skipped 0 1700000000 9 3\n",
                          &histogram);
    assert_near(histogram.total, 1, 0);
    assert_near(histogram_quantile(&histogram, 0.5), 0.03, 0.0003);
}

static void a_quantile_is_within_a_bucket_of_the_exact_one(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++) {
        SCOPED(histogram_release) struct histogram histogram = {0};
        struct random random = random_stream(seed, 1);
        const double share = 0.01 + 0.98 * random_fraction(&random);
        double times[500], below = 0, not_above = 0;

        for (size_t i = 0; i < COUNT_OF(times); i++) {
            times[i] = 1e-4 * exp(10 * random_fraction(&random));
            histogram_add(&histogram, histogram_bucket_of(times[i]), 1);
        }
        const double found = histogram_quantile(&histogram, share);
        for (size_t i = 0; i < COUNT_OF(times); i++) {
            below += times[i] < found / 1.025;
            not_above += times[i] <= found * 1.025;
        }
        assert_true(below <= share * 500 && share * 500 <= not_above);
    }
}

/* One trial, in which `stalls` of the requests take 30 ms and the others 1 ms. */
static void add_trial(struct dataset *data, const char *variant, uint32_t round, double requests,
                      double stalls)
{
    SCOPED(histogram_release) struct histogram histogram = {0};

    histogram_add(&histogram, 0.001, requests - stalls);
    histogram_add(&histogram, 0.030, stalls);
    data->paired = true;
    results_add_histogram(data, "latency_p99", dataset_variant(data, variant), round, &histogram);
}

static struct dataset stalling(double requests, double old_stalls, double new_stalls)
{
    struct dataset data = {0};

    for (uint32_t round = 1; round <= 6; round++) {
        add_trial(&data, "old", round, requests, old_stalls);
        add_trial(&data, "new", round, requests, new_stalls);
    }
    return data;
}

static json_t *gate_with(const struct dataset *data, const char *slo, const char *result,
                         const char *message)
{
    SCOPED(strlist_release) struct strlist slos = {0};

    strlist_add(&slos, slo);
    json_t *root = results_json(data, &(struct report_options){.slos = &slos});
    assert_contains(json_text_at(root, "gate/message"), message);
    assert_string_equal(json_text_at(root, "gate/result"), result);
    return root;
}

static void a_percentile_is_no_mean_of_percentiles(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};

    (void)state;
    /* 2% of all of new's requests stall, and all in one round: a mean would give 5.8 ms. */
    for (uint32_t round = 1; round <= 6; round++) {
        add_trial(&data, "old", round, 1000, 0);
        add_trial(&data, "new", round, 1000, round == 2 ? 120 : 0);
    }
    json_t *root = gate_with(&data, "latency_p99=20ms", "undecided", "includes its limit");
    assert_near(json_number_at(root, "comparisons/0/variant_stats/mean"), 0.030, 1e-6);
    assert_string_equal(json_text_at(root, "comparisons/0/verdict"), "inconclusive");
}

static void each_variants_own_level_meets_the_limit(void **state)
{
    SCOPED(dataset_release) struct dataset data = stalling(1000, 1, 30);

    (void)state;
    json_t *root = gate_with(&data, "latency_p99=20ms", "failed", "latency_p99 of new is");
    assert_string_equal(json_text_at(root, "gate/slos/0/result"), "kept");
    assert_string_equal(json_text_at(root, "gate/slos/1/result"), "broken");
    assert_near(json_number_at(root, "gate/slos/1/limit"), 0.02, 1e-12);
    gate_with(&data, "latency_p99 = 0.04 s", "passed", "keeps its limit");
    gate_with(&data, "latency_p99=500us", "failed", "latency_p99 of old is");
    gate_with(&data, "latency_p99=30ms", "undecided", "includes its limit");
    gate_with(&data, "latency_p9=30ms", "undecided", "no case has a metric 'latency_p9'");
    strmap_set(&data.facts, FACT_SLO "latency_p99=2ms", "yes");
    assert_contains(results_words(&data, NULL, "text"), "2ms broken");
}

static void doubt_leaves_a_limit_undecided(void **state)
{
    SCOPED(dataset_release) struct dataset few = stalling(160, 0, 16);
    SCOPED(dataset_release) struct dataset behind = stalling(1000, 0, 30);
    SCOPED(dataset_release) struct dataset emulated = stalling(1000, 0, 30);
    SCOPED(dataset_release) struct dataset bare = stalling(1000, 0, 30);

    (void)state;
    json_t *root = gate_with(&few, "latency_p99=20ms", "undecided", "too few requests");
    assert_contains(json_warning(root, "few-requests"), "needs 1000");
    root = results_json(&few, &(struct report_options){.has_fail_above = true});
    assert_string_equal(json_text_at(root, "gate/result"), "undecided");

    notes_add(&behind.notes, NOTE_RATE_MISSED, "It did not keep up.");
    gate_with(&behind, "latency_p99=1s", "undecided", "rate was not reached");
    gate_with(&behind, "latency_p99=20ms", "undecided", "rate was not reached");
    emulated.hosts.items[0].basis = BASIS_EMULATED;
    gate_with(&emulated, "latency_p99=20ms", "undecided", "emulation");
    bare.bucket_samples.count = 0;
    gate_with(&bare, "latency_p99=1s", "undecided", "no histograms");
}

static void the_limit_of_a_rate_is_its_least(void **state)
{
    const struct where where = {.metric = {"tps", "1/s", BETTER_HIGHER, .primary = true}};
    SCOPED(dataset_release) struct dataset data = {0};

    (void)state;
    results_plant(&data, where, "only", 1000, 1);
    gate_with(&data, "tps=900", "passed", "keeps its limit");
    results_plant(&data, (struct where){.title = "another"}, "only", 1, 1);
    gate_with(&data, "tps=900", "passed", "in the 1 of 2 cases with that metric");
    gate_with(&data, "tps=1100", "failed", "lies below its limit");
    gate_with(&data, "tps=900ms", "undecided", "not in the unit");
}

static void a_limit_that_could_be_misread_is_refused(void **state)
{
    static const char *const cases[][2] = {
        {"latency_p99=20", "needs a unit of time"}, {"latency_p99<20ms", "is not METRIC=LIMIT"},
        {"latency_p99=1,5ms", "known unit"},        {"latency_p99=-1ms", "known unit"},
        {"=20ms", "is not METRIC=LIMIT"},           {"latency_p99=", "known unit"},
    };
    struct error err;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(slos_release) struct slos slos = {0};

        assert_false(slos_add(&slos, cases[i][0], &err));
        assert_contains(err.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sysbenchs_buckets_give_the_percentiles),
        cmocka_unit_test(transactions_stay_primary_beside_percentiles),
        cmocka_unit_test(a_fatal_line_voids_a_complete_summary),
        cmocka_unit_test(pgbenchs_failed_transactions_have_no_time),
        cmocka_unit_test(a_quantile_is_within_a_bucket_of_the_exact_one),
        cmocka_unit_test(a_percentile_is_no_mean_of_percentiles),
        cmocka_unit_test(each_variants_own_level_meets_the_limit),
        cmocka_unit_test(doubt_leaves_a_limit_undecided),
        cmocka_unit_test(the_limit_of_a_rate_is_its_least),
        cmocka_unit_test(a_limit_that_could_be_misread_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
