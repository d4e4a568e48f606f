/* What guards guests that take turns, without a guest. */
#include "support/test.h"

#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "target/paused_clocks.h"
#include "target/qemu/watchdog.h"

static struct error err;

static void a_pause_is_judged_by_both_clocks(void **state)
{
    static const struct {
        struct pause_timing timing;
        enum pause_verdict wanted;
    } cases[] = {
        {{0.1, 0.004, 0.003, 0.003}, PAUSE_HIDDEN},
        {{0.1, 0.004, 0.003, 0}, PAUSE_HIDDEN},
        {{0.1, 0.004, 0.103, 0.103}, PAUSE_SEEN_BY_CLOCK},
        {{0.1, 0.004, 0.02, 0.003}, PAUSE_SEEN_BY_CLOCK},
        {{0.1, 0.004, -0.02, 0.003}, PAUSE_SEEN_BY_CLOCK},
        {{0.1, 0.004, 0.003, 0.103}, PAUSE_SEEN_BY_TSC},
        {{0.1, 0.3, 0.2, 0.2}, PAUSE_TOO_SHORT},
        {{0.1, 0.3, 0.003, 0.103}, PAUSE_TOO_SHORT},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(paused_clocks_judge(&cases[i].timing), cases[i].wanted);
}

static bool pause_nothing(struct target *sibling, bool paused, struct error *failure)
{
    (void)sibling, (void)paused, (void)failure;
    return true;
}

static void a_clock_that_runs_on_is_caught(void **state)
{
    const struct target_ops pretended = {.siblings =
                                             &(struct sibling_ops){.set_paused = pause_nothing}};
    static const struct target_options options;
    static struct checkpoint checkpoint;
    struct target local = {.options = &options, .checkpoint = &checkpoint};
    const char *why_not = NULL;
    struct link *link;

    (void)state;
    assert_ok(target_find("local", &local.ops, &err) && local.ops->open(&local, NULL, 0, &err) &&
              local.ops->enter(&local, NULL, &link, &err));
    assert_ok(paused_clocks_check(&(struct target){.ops = &pretended}, link, true, &why_not, &err));
    local.ops->leave(&local, NULL);
    assert_ok(local.ops->close(&local, false, &err));
    target_destroy(&local);
    assert_non_null(why_not);
    assert_contains(why_not, "clock does not stand still");
}

static bool is_readable_within(int fd, double seconds)
{
    return clock_poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, clock_now() + seconds) ==
           WAIT_READY;
}

static void only_a_running_guest_that_is_silent_is_given_up(void **state)
{
    const double patience_s = 0.5;
    struct watchdog *watchdog;
    int pulse[2], channel[2];
    char byte;

    (void)state;
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, pulse), 0);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, channel), 0);
    assert_ok(watchdog_start(pulse[0], channel[0], patience_s, &watchdog, &err));
    for (const double end = clock_now() + 2 * patience_s; clock_now() < end;)
        assert_true(is_readable_within(pulse[1], 30) && read(pulse[1], &byte, 1) == 1 &&
                    write(pulse[1], &byte, 1) == 1);
    assert_true(is_readable_within(pulse[1], 30));
    watchdog_set_paused(watchdog, true);
    assert_false(is_readable_within(channel[0], 3 * patience_s));
    assert_false(watchdog_gave_up(watchdog));

    watchdog_set_paused(watchdog, false);
    assert_true(is_readable_within(channel[0], 30));
    assert_true(watchdog_gave_up(watchdog));
    watchdog_stop(watchdog);
    for (size_t i = 0; i < 2; i++) {
        close(pulse[i]);
        close(channel[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pause_is_judged_by_both_clocks),
        cmocka_unit_test(a_clock_that_runs_on_is_caught),
        cmocka_unit_test(only_a_running_guest_that_is_silent_is_given_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
