/* The first lines of a report with many results, and a deciding metric that is chosen afterwards.
 */
#include "support/test.h"

#include <math.h>
#include <string.h>

#include <gsl/gsl_randist.h>

#include "base/text.h"
#include "report/numbers.h"
#include "report/primary.h"
#include "support/results.h"

static const char *const for_people[] = {"text", "lkml", "markdown", "html"};
static const struct metric memory = {.name = "max_rss", .unit = "B"};

static void plant(struct dataset *data, struct where where, double cost_pct, double noise_pct)
{
    results_plant(data, where, "a", 100, noise_pct);
    results_plant(data, where, "b", 100 + cost_pct, noise_pct);
}

static void assert_in_order(const char *text, const char *const *parts)
{
    for (const char *at = text; at && *parts; parts++) {
        at = strstr(at, *parts);
        if (!at)
            fail_msg("'%s' is missing or out of order in: %s", *parts, text);
    }
}
#define ASSERT_IN_ORDER(text, ...) assert_in_order(text, (const char *const[]){__VA_ARGS__, NULL})

static void the_three_answers_come_first(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};

    (void)state;
    plant(&data, (struct where){.workload = "calm"}, 0, 0.01);
    plant(&data, (struct where){.workload = "dear"}, 21, 0.01);
    plant(&data, (struct where){.workload = "wild"}, 0, 60);
    for (size_t i = 0; i < COUNT_OF(for_people); i++) {
        const char *words = results_words(&data, NULL, for_people[i]);

        ASSERT_IN_ORDER(words, "Worst cost of 3: +21.0", "b on dear", "by luck", "Overall: b costs",
                        "over 3 workloads", "Undecided: 1 of 3", "wild (up to", "In detail",
                        "calm: b");
        assert_true(text_starts(words, "Worst") || strstr(words, "<h1 class=\"answer\">Worst"));
    }
    assert_true(
        text_starts(results_words(&data, &(struct report_options){.is_brief = true}, "lkml"),
                    "Worst cost of 3: +21.0"));
}

static void a_lone_case_needs_no_headline(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};

    (void)state;
    plant(&data, (struct where){0}, 10, 0.1);
    assert_true(text_starts(results_words(&data, NULL, "text"), "b costs +10"));
    assert_true(json_is_null(json_at(results_json(&data, NULL), "headline")));
}

static void workloads_weigh_the_same_and_probes_nothing(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};

    (void)state;
    plant(&data, (struct where){.workload = "probes"}, 300, 0.01);
    data.cases.items[0].is_probe = true;
    plant(&data, (struct where){.workload = "lone"}, 21, 0.01);
    for (int i = 1; i <= 5; i++)
        plant(&data, (struct where){.workload = "swept", .params = say("n=%d", i).text}, 0, 0.01);
    json_t *json = results_json(&data, NULL);
    assert_near(json_number_at(json, "headline/overall/0/cost_pct"), 10, 0.02);
    assert_near(json_number_at(json, "headline/overall/0/cases"), 6, 0);
    assert_string_equal(json_text_at(json, "headline/worst/workload"), "probes");

    struct metric size = memory;
    size.primary = true;
    plant(&data, (struct where){.workload = "large", .metric = size}, 5, 0.01);
    assert_int_equal(json_array_size(json_at(results_json(&data, NULL), "headline/overall")), 0);
}

static void noise_is_not_named_the_worst_and_a_gap_leaves_no_bound(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};

    (void)state;
    plant(&data, (struct where){.params = "n=1"}, 0, 0.01);
    plant(&data, (struct where){.params = "n=2"}, 2, 60);
    ASSERT_IN_ORDER(results_words(&data, NULL, "text"), "Worst cost of 2: at most +");
    plant(&data, (struct where){.params = "n=3"}, 1.5, 0.01);
    ASSERT_IN_ORDER(results_words(&data, NULL, "text"), "for b on n=3", "Another may reach");
    results_plant(&data, (struct where){.params = "n=4"}, "a", 100, 1);
    ASSERT_IN_ORDER(results_words(&data, NULL, "text"), "1 more is missing");
    assert_true(json_is_null(json_at(results_json(&data, NULL), "headline/highest_cost_ci_pct")));
}

static void a_difference_claims_no_joint_interval(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};
    const struct where faults = {.params = "n=1",
                                 .metric = {"faults", "", .primary = true, .can_be_zero = true}};

    (void)state;
    RESULTS_ADD(&data, faults, "a", 0, 0, 0, 0);
    RESULTS_ADD(&data, faults, "b", 50, 51, 50, 52);
    plant(&data, (struct where){.params = "n=2"}, 0, 0.01);
    ASSERT_IN_ORDER(results_words(&data, NULL, "text"), "Worst cost of 2: +50",
                    "no interval allows");
}

static bool covers(json_t *interval, double truth)
{
    return json_number_at(interval, "0") <= truth && truth <= json_number_at(interval, "1");
}

/* All cases cost the same, so that the worst is picked by luck alone. */
static void the_intervals_survive_the_picking(void **state)
{
    enum { EXPERIMENTS = 200, CASES = 12, ROUNDS = 8, LEAST = 182 };
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    size_t worst = 0, highest = 0, overall = 0;

    (void)state;
    for (int e = 0; e < EXPERIMENTS; e++) {
        SCOPED(dataset_release) struct dataset data = {0};
        double values[ROUNDS];

        for (int i = 0; i < 2 * CASES; i++) {
            for (int r = 0; r < ROUNDS; r++)
                values[r] = (i % 2 ? 1.1 : 1) * gsl_ran_lognormal(random, 0, 0.02);
            results_add(&data,
                        (struct where){.workload = i < 4 ? "few" : "many",
                                       .params = say("n=%d", i / 2).text},
                        i % 2 ? "b" : "a", values, ROUNDS);
        }
        json_t *json = results_json(&data, NULL);
        worst += covers(json_at(json, "headline/worst/cost_ci_pct"), 10);
        highest += covers(json_at(json, "headline/highest_cost_ci_pct"), 10);
        overall += covers(json_at(json, "headline/overall/0/cost_ci_pct"), 10);
    }
    gsl_rng_free(random);
    print_message("of %d: worst %zu, highest %zu, overall %zu\n", EXPERIMENTS, worst, highest,
                  overall);
    assert_in_range(worst, LEAST, EXPERIMENTS);
    assert_in_range(highest, LEAST, EXPERIMENTS);
    assert_in_range(overall, LEAST, EXPERIMENTS);
}

static const struct report_options gated = {.has_fail_above = true, .fail_above_pct = 5};

static void a_later_metric_decides_and_every_format_says_so(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};
    struct error err;

    (void)state;
    plant(&data, (struct where){0}, 0, 0.01);
    plant(&data, (struct where){.metric = memory}, 30, 0.01);
    assert_ok(primary_choose_afterwards(&data, "wall", &err));
    assert_string_equal(json_text_at(results_json(&data, &gated), "gate/result"), "passed");
    assert_true(json_is_null(json_at(results_json(&data, NULL), "primary_chosen_afterwards")));

    assert_ok(primary_choose_afterwards(&data, "MAX_RSS", &err));
    json_t *json = results_json(&data, &gated);
    assert_string_equal(json_text_at(json, "gate/result"), "failed");
    ASSERT_IN_ORDER(json_text_at(json, "gate/message"), "max_rss, chosen afterwards.");
    assert_string_equal(json_text_at(json, "primary_chosen_afterwards"), "max_rss");
    for (size_t i = 0; i < COUNT_OF(for_people); i++)
        ASSERT_IN_ORDER(results_words(&data, NULL, for_people[i]), "b costs +30.0",
                        "in peak memory", "was chosen afterwards; the run went by wall");
    ASSERT_IN_ORDER(results_words(&data, NULL, "csv"), "gate_doubts", "primary-afterwards");
}

static void a_metric_that_is_not_everywhere_passes_nothing_unseen(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};
    struct error err;

    (void)state;
    assert_false(primary_choose_afterwards(&data, "wall", &err));
    plant(&data, (struct where){.workload = "with"}, 50, 0.01);
    plant(&data, (struct where){.workload = "with", .metric = memory}, 0, 0.01);
    plant(&data, (struct where){.workload = "without"}, 10, 0.01);
    assert_false(primary_choose_afterwards(&data, "max_rs", &err));
    assert_int_equal(err.kind, ERROR_USAGE);
    ASSERT_IN_ORDER(err.message, "max_rss");

    assert_ok(primary_choose_afterwards(&data, "max_rss", &err));
    json_t *json = results_json(&data, &gated);
    ASSERT_IN_ORDER(json_text_at(json, "gate/message"), "fails: b on without",
                    "where a case has it");
    ASSERT_IN_ORDER(json_warning(json, "primary-lacking"), "1 of 2 cases has no max_rss",
                    "without");
}

static void a_metric_on_one_side_leaves_the_gate_undecided(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};
    struct error err;

    (void)state;
    plant(&data, (struct where){.workload = "both"}, 0, 0.01);
    plant(&data, (struct where){.workload = "both", .metric = memory}, 0, 0.01);
    plant(&data, (struct where){.workload = "half"}, 0, 0.01);
    results_plant(&data, (struct where){.workload = "half", .metric = memory}, "a", 100, 0.01);
    assert_ok(primary_choose_afterwards(&data, "max_rss", &err));
    assert_string_equal(json_text_at(results_json(&data, &gated), "gate/result"), "undecided");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_three_answers_come_first),
        cmocka_unit_test(a_lone_case_needs_no_headline),
        cmocka_unit_test(workloads_weigh_the_same_and_probes_nothing),
        cmocka_unit_test(noise_is_not_named_the_worst_and_a_gap_leaves_no_bound),
        cmocka_unit_test(a_difference_claims_no_joint_interval),
        cmocka_unit_test(the_intervals_survive_the_picking),
        cmocka_unit_test(a_later_metric_decides_and_every_format_says_so),
        cmocka_unit_test(a_metric_that_is_not_everywhere_passes_nothing_unseen),
        cmocka_unit_test(a_metric_on_one_side_leaves_the_gate_undecided),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
