/* The schedule and the stopping rule, through the round loop with scripted timings. */
#include "support/test.h"

#include "rounds/rounds.h"

struct script {
    /* The variant's time against a baseline of 1, by round; the last repeats. */
    const double *times;
    size_t count;
    uint32_t fail_at_visit; /* 0: never */
    uint32_t log[512];
};

static bool scripted(void *context, const struct half_round *half, uint32_t place,
                     struct round_means *means, struct error *err)
{
    struct script *script = context;
    const uint32_t variant = half->variants[place];
    const size_t step = half->round <= script->count ? half->round - 1 : script->count - 1;

    if (script->fail_at_visit && means->visits == script->fail_at_visit)
        return error_set(err, ERROR_FAILED, "scripted failure");
    script->log[means->visits++] = variant;
    means->seconds += 1;
    round_means_add(means, half->round, 0, variant, variant ? script->times[step] : 1);
    return true;
}

static uint32_t rounds_until(struct stopping stopping, struct script *script, enum stop wanted)
{
    SCOPED(round_means_release) struct round_means means = {1, 2};
    struct error err;
    enum stop stopped;

    stopping.family = 1;
    assert_ok(rounds_run(7, &stopping, &means, scripted, script, &stopped, &err));
    assert_int_equal(stopped, wanted);
    return round_means_rounds(&means);
}

static void the_second_half_mirrors_the_first(void **state)
{
    struct half_round first, second;
    uint32_t cases_first[5], cases_second[5];

    (void)state;
    for (uint32_t round = 1; round <= 20; round++) {
        schedule_half(3, round, 0, 4, &first);
        schedule_half(3, round, 1, 4, &second);
        schedule_order(&first, 1, cases_first, 5);
        schedule_order(&second, 1, cases_second, 5);
        for (size_t i = 0; i < 4; i++) {
            assert_int_equal(first.variants[i], second.variants[3 - i]);
            assert_int_not_equal(first.slots[i], second.slots[3 - i]);
        }
        for (size_t i = 0; i < 5; i++)
            assert_int_equal(cases_first[i], cases_second[4 - i]);
    }
}

static void every_variant_gets_every_place_and_slot_equally(void **state)
{
    enum { ROUNDS = 9000 };
    uint32_t places[3][3] = {{0}}, slots[3][3] = {{0}};
    struct half_round half;

    (void)state;
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        schedule_half(11, round, 0, 3, &half);
        for (size_t i = 0; i < 3; i++) {
            places[half.variants[i]][i]++;
            slots[half.variants[i]][half.slots[i]]++;
        }
    }
    for (size_t i = 0; i < 9; i++) {
        const size_t variant = i / 3;

        assert_near(places[variant][i % 3], ROUNDS / 3.0, 180);
        assert_near(slots[variant][i % 3], ROUNDS / 3.0, 180);
    }
}

static void precision_is_first_checked_at_ten_and_six_rounds_follow(void **state)
{
    struct script steady = {(const double[]){1.5}, 1};
    struct script wild_later = {(const double[]){1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 9}, 11};

    (void)state;
    assert_int_equal(rounds_until((struct stopping){0, 0.5, 1000}, &steady, STOP_PRECISION), 16);
    assert_int_equal(rounds_until((struct stopping){0, 0.5, 1000}, &wild_later, STOP_PRECISION),
                     16);
}

static void a_significant_result_does_not_stop_it(void **state)
{
    struct script doubled = {(const double[]){3, 1.5, 2}, 3};

    (void)state;
    assert_int_equal(rounds_until((struct stopping){0, 0.5, 100}, &doubled, STOP_BUDGET), 25);
}

static void a_budget_allows_three_rounds_and_a_count_is_exact(void **state)
{
    struct script steady = {(const double[]){1}, 1};

    (void)state;
    assert_int_equal(rounds_until((struct stopping){0, 0.5, 1}, &steady, STOP_BUDGET), 3);
    assert_int_equal(rounds_until((struct stopping){1}, &steady, STOP_ROUNDS), 1);
    assert_int_equal(rounds_until((struct stopping){40, 0.5}, &steady, STOP_ROUNDS), 40);
}

static void a_resumed_run_makes_the_same_visits(void **state)
{
    struct script unbroken = {(const double[]){1.1}, 1};
    const uint32_t rounds =
        rounds_until((struct stopping){0, 0.5, 1000}, &unbroken, STOP_PRECISION);

    (void)state;
    for (uint32_t broken_at = 1; broken_at < 4 * rounds; broken_at++) {
        struct script script = {unbroken.times, 1, broken_at};
        struct stopping before = {0, 0.5, 1000, 1}, after = before;
        SCOPED(round_means_release) struct round_means means = {1, 2};
        struct error err;
        enum stop stopped;

        assert_false(rounds_run(7, &before, &means, scripted, &script, &stopped, &err));
        script.fail_at_visit = 0;
        assert_ok(rounds_run(7, &after, &means, scripted, &script, &stopped, &err));
        assert_int_equal(means.visits, 4 * rounds);
        assert_memory_equal(script.log, unbroken.log, sizeof script.log);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_second_half_mirrors_the_first),
        cmocka_unit_test(every_variant_gets_every_place_and_slot_equally),
        cmocka_unit_test(precision_is_first_checked_at_ten_and_six_rounds_follow),
        cmocka_unit_test(a_significant_result_does_not_stop_it),
        cmocka_unit_test(a_budget_allows_three_rounds_and_a_count_is_exact),
        cmocka_unit_test(a_resumed_run_makes_the_same_visits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
