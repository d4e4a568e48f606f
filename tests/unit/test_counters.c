/* Reading the agent's report of what it counted. */
#include <stdlib.h>

#include "rounds/visit/counters.h"
#include "support/test.h"

static void counts_are_scaled_and_per_unit(void **state)
{
    SCOPED(readings_release) struct readings readings = {0};

    (void)state;
    counters_read("cycles_user: 1000 80 20\ncycles_kernel: 0 80 80\n"
                  "instructions_user: 0 80 0\ninstructions_kernel: 5 1000 1\n"
                  "itlb_misses_user: -2\n",
                  NULL, 10, &readings);
    assert_int_equal(readings.count, 2);
    assert_near(readings_find(&readings, "cycles_user")->value, 400, 0);
    assert_near(readings_find(&readings, "cycles_kernel")->value, 0, 0);
    assert_true(readings.items[0].metric.can_be_zero && !readings.items[0].metric.primary);
}

static void overhead_comes_off(void **state)
{
    SCOPED(readings_release) struct readings readings = {0};

    (void)state;
    counters_read("syscalls: 130 1 1\npage_faults: 4 1 1\ncontext_switches: 9 1 1\n",
                  "syscalls: 100 1 1\npage_faults: 5 1 1\ncontext_switches: -13\n", 10, &readings);
    assert_int_equal(readings.count, 2);
    assert_near(readings_find(&readings, "syscalls")->value, 3, 0);
    assert_near(readings_find(&readings, "page_faults")->value, 0, 0);
}

static void check_working(const char *report, size_t working, const char *remark)
{
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(notes_release) struct notes notes = {0};

    counters_find_working(report, &names, &notes);
    assert_int_equal(names.count, working);
    assert_int_equal(notes.count, remark != NULL);
    if (remark)
        assert_contains(notes_find(&notes, "no-counters")->message, remark);
}

static void absent_counters_get_one_note(void **state)
{
    (void)state;
    check_working("cycles_user: 9 4 4\ncycles_kernel: 0 4 0\n", 2, NULL);
    check_working("cycles_user: -2\ncycles_kernel: -2\n", 0, "does not have them");
    check_working("cycles_user: -13\ncycles_kernel: -13\n", 0, "perf_event_paranoid");
    check_working("cycles_user: 9 4 4\ncycles_kernel: -13\n", 1, "(cycles_kernel)");
}

static void counters_that_never_count_give_no_zeros(void **state)
{
    static const char report[] = "cycles_user: 0 4 4\ninstructions_user: 0 4 4\n";
    SCOPED(readings_release) struct readings readings = {0};

    (void)state;
    check_working(report, 0, "does not have them");
    counters_read(report, NULL, 1, &readings);
    assert_int_equal(readings.count, 0);
}

/* The numbers are those of perf_event_open(2). */
static void the_hardware_events_are_asked_for(void **state)
{
    SCOPED(strlist_release) struct strlist argv = {0};
    SCOPED(buf_release) struct buf line = {0};

    (void)state;
    unsetenv(COUNTERS_VARIABLE);
    counters_add_options(NULL, &argv);
    strlist_join(&line, &argv, " ");
    assert_int_equal(argv.count, 20);
    assert_contains(buf_str(&line), "cycles_user:0:0:user --event cycles_kernel:0:0:kernel");
    assert_contains(buf_str(&line), "instructions_user:0:1:user");
    assert_contains(buf_str(&line), "dtlb_misses_kernel:3:65539:kernel");
    assert_contains(buf_str(&line), "itlb_misses_user:3:65540:user");
    assert_contains(buf_str(&line), "branch_misses_user:0:5:user");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_scaled_and_per_unit),
        cmocka_unit_test(overhead_comes_off),
        cmocka_unit_test(absent_counters_get_one_note),
        cmocka_unit_test(counters_that_never_count_give_no_zeros),
        cmocka_unit_test(the_hardware_events_are_asked_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
