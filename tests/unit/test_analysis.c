/* From a dataset to comparisons, as the JSON report gives them. References are from SciPy 1.10. */
#include <math.h>
#include <string.h>

#include "support/results.h"
#include "support/test.h"

#define BEFORE 10.2, 9.7, 11.4, 10.9, 9.9, 10.4
#define AFTER 10.9, 10.1, 11.8, 11.7, 10.2, 11.1
#define PAIRED_DATASET(name) SCOPED(dataset_release) struct dataset name = {.paired = true}

static const struct where wall = {0};
static const struct metric tps = {"tps", "1/s", BETTER_HIGHER, .primary = true};
static const struct where user = {.metric = {"user", "s", .can_be_zero = true}};
static const struct where sys = {.metric = {"sys", "s", .can_be_zero = true}};

static void assert_cost(json_t *root, const char *path, double value, double low, double high)
{
    assert_near(json_number_at(json_at(root, path), "cost_pct"), value, 1e-6);
    assert_near(json_number_at(json_at(root, path), "cost_ci_pct/0"), low, 1e-6);
    assert_near(json_number_at(json_at(root, path), "cost_ci_pct/1"), high, 1e-6);
}

static void rates_are_turned_over_trial_by_trial(void **state)
{
    PAIRED_DATASET(data);
    struct where where = {.metric = tps, .rounds = (const uint32_t[]){3, 1, 2, 1, 3}};

    (void)state;
    RESULTS_ADD(&data, where, "a", 90, 100, 80, 50, 70);
    where.rounds = (const uint32_t[]){1, 2, 2, 3};
    RESULTS_ADD(&data, where, "b", 60, 40, 90, 64);
    json_t *root = results_json(&data, NULL);
    assert_cost(root, "comparisons/0", 25.246791708, -10.535259847, 75.340126247);
    assert_near(json_number_at(root, "comparisons/0/rounds"), 3, 0);
    assert_near(json_number_at(root, "comparisons/0/baseline_stats/n"), 5, 0);
    assert_near(json_number_at(root, "comparisons/0/baseline_stats/mean"), 78, 1e-12);
    assert_true(json_number_at(root, "comparisons/0/rounds_needed") > 3);
    assert_contains(results_words(&data, NULL, "text"), "a slow trial weighs more");
}

static void many_trials_of_one_round_are_unreplicated(void **state)
{
    PAIRED_DATASET(data);
    const struct where where = {.rounds = (const uint32_t[]){1, 1, 1, 1, 1, 1}};

    (void)state;
    RESULTS_ADD(&data, where, "a", BEFORE);
    RESULTS_ADD(&data, where, "b", AFTER);
    json_t *root = results_json(&data, NULL);
    assert_string_equal(json_text_at(root, "comparisons/0/verdict"), "unreplicated");
    assert_true(json_is_null(json_at(root, "comparisons/0/cost_ci_pct")));
    assert_contains(json_warning(root, "unreplicated"), "at least 3 times");
}

static void the_family_spans_hosts_and_variants_but_hosts_are_not_pooled(void **state)
{
    PAIRED_DATASET(data);

    (void)state;
    for (size_t i = 0; i < 2; i++) {
        struct where where = {.host = i ? "milan" : "skylake"};

        RESULTS_ADD(&data, where, "a", BEFORE);
        RESULTS_ADD(&data, where, "b", AFTER);
        results_plant(&data, where, "c", i ? 20 : 10, 1);
        where.metric = (struct metric){"latency", "s"};
        RESULTS_ADD(&data, where, "a", BEFORE);
        RESULTS_ADD(&data, where, "b", AFTER);
    }
    json_t *root = results_json(&data, NULL);
    assert_near(json_number_at(root, "family"), 4, 0);
    assert_cost(root, "comparisons/0", 5.28, 2.319799630, 8.325841529);
    assert_cost(root, "comparisons/2", 5.28, 3.273525366, 7.325457911);
    assert_string_equal(json_text_at(root, "comparisons/3/host"), "milan");
    assert_int_equal(json_array_size(json_at(root, "overall")), 0);
    assert_contains(
        results_words(&data, NULL, "text"),
        "variant skylake milan command b +5.3% (+2.3% to +8.3%) +5.3% (+2.3% to +8.3%)");
}

static void unpaired_data_gets_welch_and_a_warning(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        SCOPED(dataset_release) struct dataset data = {.paired = i};
        const struct where where = {.alone = i};

        RESULTS_ADD(&data, where, "a", BEFORE);
        RESULTS_ADD(&data, where, "b", 12.1, 10.4, 13.3, 11.0);
        json_t *root = results_json(&data, NULL);
        assert_cost(root, "comparisons/0", 12.32, -4.537326640, 32.154086576);
        assert_contains(json_warning(root, "order-unknown"), "can explain the result");
    }
}

static void rounds_on_one_side_are_left_out_and_named(void **state)
{
    PAIRED_DATASET(data);

    (void)state;
    RESULTS_ADD(&data, wall, "a", BEFORE, 500);
    RESULTS_ADD(&data, wall, "b", AFTER);
    json_t *root = results_json(&data, NULL);
    assert_cost(root, "comparisons/0", 5.28, 3.273525366, 7.325457911);
    assert_non_null(json_warning(root, "unmatched-rounds"));
    assert_null(json_warning(root, "order-unknown"));
}

static void a_sweep_leads_with_the_cases_on_both_sides(void **state)
{
    PAIRED_DATASET(data);

    (void)state;
    RESULTS_ADD(&data, (struct where){.params = "n=1"}, "a", BEFORE);
    RESULTS_ADD(&data, (struct where){.params = "n=1"}, "b", AFTER);
    RESULTS_ADD(&data, (struct where){.params = "n=2"}, "a", 1.1, 1.0, 1.3, 1.2, 1.05, 1.15);
    RESULTS_ADD(&data, (struct where){.params = "n=2"}, "b", 1.3, 1.25, 1.45, 1.5, 1.2, 1.4);
    RESULTS_ADD(&data, (struct where){.params = "n=3"}, "b", 900, 901, 902, 903, 904, 905);
    json_t *root = results_json(&data, NULL);
    assert_cost(root, "overall/0", 11.987452408, 8.389443114, 15.704898342);
    assert_contains(json_warning(root, "one-sided"), "a has no result for 1 case");
    assert_contains(json_warning(root, "one-sided"), "n=3");
    assert_near(json_number_at(root, "summaries/0/stats/max"), 905, 0);
    assert_contains(results_render(&data, NULL, "text"),
                    "\nOverall: b costs +12.0% (+8.4% to +15.7%)");
}

static void imported_cases_do_not_narrow_the_overall_interval(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};

    (void)state;
    for (size_t i = 0; i < 2; i++) {
        const struct where where = {.params = i ? "n=2" : "n=1", .alone = true};

        RESULTS_ADD(&data, where, "a", BEFORE);
        RESULTS_ADD(&data, where, "b", 12.1, 10.4, 13.3, 11.0);
    }
    assert_cost(results_json(&data, NULL), "overall/0", 12.32, -4.537326640, 32.154086576);
}

static void a_mean_near_zero_gets_a_difference_and_no_percentage(void **state)
{
    PAIRED_DATASET(data);

    (void)state;
    RESULTS_ADD(&data, wall, "a", BEFORE);
    RESULTS_ADD(&data, wall, "b", AFTER);
    RESULTS_ADD(&data, sys, "a", 0, 0, 0.004, 0, 0, 0);
    RESULTS_ADD(&data, sys, "b", 0.5, 0.6, 0.504, 0.6, 0.5, 0.6);
    RESULTS_ADD(&data, user, "a", BEFORE);
    RESULTS_ADD(&data, user, "b", AFTER);
    json_t *root = results_json(&data, NULL);
    assert_true(json_is_null(json_at(root, "comparisons/1/cost_pct")));
    assert_near(json_number_at(root, "comparisons/1/difference"), 0.55, 1e-12);
    assert_string_equal(json_text_at(root, "comparisons/1/verdict"), "slower");
    assert_near(json_number_at(root, "comparisons/2/cost_pct"), 5.28, 1e-9);
    assert_near(json_number_at(root, "comparisons/2/difference_ci/0"), 0.332384394, 1e-8);
}

static void a_rate_of_zero_is_never_faster(void **state)
{
    PAIRED_DATASET(data);

    (void)state;
    RESULTS_ADD(&data, (struct where){.metric = tps}, "a", 100, 101, 99);
    RESULTS_ADD(&data, (struct where){.metric = tps}, "b", 0, 1, 0);
    json_t *root = results_json(&data, NULL);
    assert_string_equal(json_text_at(root, "comparisons/0/verdict"), "slower");
    assert_true(json_is_null(json_at(root, "comparisons/0/cost_pct")));
    assert_non_null(json_warning(root, "no-ratio"));
}

static void less_of_a_good_that_can_be_zero_is_a_cost(void **state)
{
    PAIRED_DATASET(data);
    const struct where hits = {.metric = {"hits", "", BETTER_HIGHER, .can_be_zero = true}};

    (void)state;
    RESULTS_ADD(&data, hits, "a", 100, 105, 95);
    RESULTS_ADD(&data, hits, "b", 80, 84, 76);
    assert_cost(results_json(&data, NULL), "comparisons/0", 25, 25, 25);
}

static void nothing_finer_than_the_resolution_is_claimed(void **state)
{
    PAIRED_DATASET(data);
    const struct where coarse = {.metric = {"wall", "s", .primary = true, .resolution_pct = 20}};

    (void)state;
    RESULTS_ADD(&data, coarse, "a", 0.05, 0.05, 0.05, 0.05);
    RESULTS_ADD(&data, coarse, "b", 0.05, 0.05, 0.05, 0.05);
    json_t *root = results_json(&data, NULL);
    assert_cost(root, "comparisons/0", 0, -16.666666667, 20);
    assert_string_equal(json_text_at(root, "comparisons/0/reason"), "resolution");
    assert_near(json_number_at(root, "comparisons/0/difference_ci/0"), -0.01, 1e-9);
    assert_near(json_number_at(root, "comparisons/0/difference_ci/1"), 0.01, 1e-9);
}

static void without_a_primary_metric_one_that_both_have_is_taken(void **state)
{
    PAIRED_DATASET(data);

    (void)state;
    RESULTS_ADD(&data, sys, "a", BEFORE);
    RESULTS_ADD(&data, user, "a", BEFORE);
    RESULTS_ADD(&data, user, "b", AFTER);
    json_t *root = results_json(&data, &(struct report_options){.baseline = "b"});
    assert_true(json_is_true(json_at(root, "comparisons/0/primary")));
    assert_string_equal(json_text_at(root, "comparisons/0/verdict"), "faster");
}

static void one_variant_gets_summaries(void **state)
{
    PAIRED_DATASET(data);

    (void)state;
    RESULTS_ADD(&data, wall, "only", 1, 2, 6);
    json_t *root = results_json(&data, NULL);
    assert_int_equal(json_array_size(json_at(root, "comparisons")), 0);
    assert_near(json_number_at(root, "summaries/0/stats/median"), 2, 0);
    assert_contains(results_words(&data, NULL, "text"),
                    "wall time (s) 3 3.000 2.65 1.000 2.000 6.000");
}

static void mistakes_are_usage_errors(void **state)
{
    PAIRED_DATASET(data);
    struct report *report = NULL;
    const struct report_format *format;
    struct error err;

    (void)state;
    RESULTS_ADD(&data, (struct where){.params = "n=1"}, "before", BEFORE);
    RESULTS_ADD(&data, (struct where){.params = "n=2"}, "after", AFTER);
    assert_false(report_build(&data, &(struct report_options){0}, &report, &err));
    assert_int_equal(err.kind, ERROR_USAGE);
    assert_contains(err.message, "'after' has, for example, wall of command n=2");
    assert_false(report_build(&data, &(struct report_options){.baseline = "aftre"}, &report, &err));
    assert_contains(err.message, "Did you mean 'after'?");
    assert_false(report_format_find("htm", &format, &err));
    assert_contains(err.message, "Did you mean 'html'?");
}

static void plant_times(struct dataset *data, const char *variant, double wall_s, double user_s,
                        double sys_s)
{
    results_plant(data, wall, variant, wall_s, 0.5);
    results_plant(data, user, variant, user_s, 0.5);
    results_plant(data, sys, variant, sys_s, 0.5);
}

static void serial_work_is_split_with_its_waiting_and_rates(void **state)
{
    PAIRED_DATASET(data);
    const struct where syscalls = {.metric = {"syscalls", "", .can_be_zero = true}};

    (void)state;
    plant_times(&data, "a", 2, 1, 0.5);
    plant_times(&data, "b", 2.5, 1, 0.8);
    RESULTS_ADD(&data, syscalls, "a", 3000);
    RESULTS_ADD(&data, syscalls, "b", 3600);
    json_t *why = json_at(results_json(&data, NULL), "why/0");
    assert_near(json_number_at(why, "cpu/0/sys_s"), 0.3, 1e-9);
    assert_near(json_number_at(why, "cpu/0/waiting_s"), 0.2, 1e-9);
    assert_string_equal(json_text_at(why, "cpu/0/rose"), "system");
    assert_near(json_number_at(why, "baseline_rates/syscalls/per_cpu_second"), 2000, 1e-6);
    assert_near(json_number_at(why, "variant_rates/syscalls/per_unit"), 3600, 0);
    assert_contains(results_words(&data, NULL, "text"), "b adds system time");
}

static void parallel_work_shows_no_waiting(void **state)
{
    PAIRED_DATASET(data);

    (void)state;
    plant_times(&data, "a", 2, 3, 0.5);
    plant_times(&data, "b", 2.5, 4, 0.5);
    assert_null(json_object_get(json_at(results_json(&data, NULL), "why/0/cpu/0"), "waiting_s"));
    assert_null(strstr(results_render(&data, NULL, "text"), "waiting"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rates_are_turned_over_trial_by_trial),
        cmocka_unit_test(many_trials_of_one_round_are_unreplicated),
        cmocka_unit_test(the_family_spans_hosts_and_variants_but_hosts_are_not_pooled),
        cmocka_unit_test(unpaired_data_gets_welch_and_a_warning),
        cmocka_unit_test(rounds_on_one_side_are_left_out_and_named),
        cmocka_unit_test(a_sweep_leads_with_the_cases_on_both_sides),
        cmocka_unit_test(imported_cases_do_not_narrow_the_overall_interval),
        cmocka_unit_test(a_mean_near_zero_gets_a_difference_and_no_percentage),
        cmocka_unit_test(a_rate_of_zero_is_never_faster),
        cmocka_unit_test(less_of_a_good_that_can_be_zero_is_a_cost),
        cmocka_unit_test(nothing_finer_than_the_resolution_is_claimed),
        cmocka_unit_test(without_a_primary_metric_one_that_both_have_is_taken),
        cmocka_unit_test(one_variant_gets_summaries),
        cmocka_unit_test(mistakes_are_usage_errors),
        cmocka_unit_test(serial_work_is_split_with_its_waiting_and_rates),
        cmocka_unit_test(parallel_work_shows_no_waiting),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
