/* A machine that is busy with other things than the workload. */
#include "support/test.h"

#include <signal.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/text.h"
#include "rounds/visit/foreign_work.h"
#include "target/boot/booted.h"
#include "target/rest.h"

static struct error err;

static void only_what_can_move_a_result_is_told(void **state)
{
    static const struct {
        double own_s, foreign_s, unseen_s, instructions;
        const char *wanted;
    } cases[] = {
        {50, 5, 0, 0, NULL},
        {50, 12, 0, 0, "12.0% of the machine's CPU time went to other tasks, most of all 'cron'."},
        {98, 0.5, 0, 0, NULL},
        {98, 2, 0, 0, "2.0% of"},
        {95, 0, 4, 0, NULL},
        {50, 0, 40, 0, "40.0% of the machine's CPU time went to other tasks. "},
        {1, 0.001, 0, 1e9, NULL},
        {1, 0.01, 0, 1e9, "1.0% of the machine's instructions"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(notes_release) struct notes notes = {0};
        struct foreign_work work = {0};
        const struct cpu_split trial = {
            100, cases[i].own_s, cases[i].foreign_s, cases[i].unseen_s, "cron", cases[i].foreign_s,
            1};

        foreign_work_add(&work, &trial, cases[i].instructions);
        foreign_work_note(&work, "probes", &notes);
        assert_int_equal(notes.count, cases[i].wanted != NULL);
        if (cases[i].wanted)
            assert_contains(notes.items[0].message, cases[i].wanted);
    }
}

static void a_busy_machine_is_waited_for_and_then_told_of(void **state)
{
    static const struct target_options options = {.settle_s = 0.01};
    static struct checkpoint checkpoint;
    const struct rest_wait rest = {.quiet_s = 0.3, .most_s = 1};
    struct target local = {.options = &options, .checkpoint = &checkpoint};
    struct link *link;

    (void)state;
    assert_ok(target_find("local", &local.ops, &err) && local.ops->open(&local, NULL, 0, &err) &&
              local.ops->enter(&local, NULL, &link, &err));
    const double began = clock_now();
    struct child spinner = {.pid = fork()};
    while (spinner.pid == 0) {
        if (clock_now() > began + 30)
            _exit(0);
    }
    assert_true(spinner.pid > 0);
    assert_ok(rest_await(&local, link, &rest, &err));
    assert_true(clock_now() - began >= rest.most_s);
    SCOPED(mem_free) char *after_a_second = text_copy(local.unrest);
    assert_ok(booted_settle(&local, link, &err));
    kill(spinner.pid, SIGKILL);
    child_wait(&spinner, 30);
    assert_contains(after_a_second, "had not come to rest 1");
    /* A host is given 60 times a short --settle, not the usual 3 minutes. */
    assert_contains(local.unrest, "had not come to rest 610");
    local.ops->leave(&local, NULL);
    assert_ok(local.ops->close(&local, false, &err));
    target_destroy(&local);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_can_move_a_result_is_told),
        cmocka_unit_test(a_busy_machine_is_waited_for_and_then_told_of),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
