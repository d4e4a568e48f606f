/* The sandboxes on machines that cannot be had for a test. */
#include <string.h>

#include "base/text.h"
#include "support/recipes.h"
#include "support/test.h"

#define NO_FILTER "NoNewPrivs: 0\nSeccomp: 0\nSeccomp_filters: 0\n"
#define ABLE NO_FILTER "x86_Thread_features: \nCore_Cookie: 0\nLandlock_ABI: 4\n"
#define FILTERS(count) "Seccomp: 2\nSeccomp_filters: " #count "\n"

static struct snapshot machine(const char *task, const char *flags)
{
    struct snapshot made = machine_skylake();
    SCOPED(mem_free) char *cpu = text_format("vendor_id: GenuineIntel\nflags: fpu %s", flags);

    machine_set(&made, KEY_TASK, task);
    machine_set(&made, PATH_CPUINFO, cpu);
    return made;
}

static void test_each_refusal_has_its_reason(void **unused)
{
    static const struct {
        const char *task, *flags, *variant, *reason;
    } cases[] = {
        {NO_FILTER "Landlock_ABI: -38", "", "landlock=on", "needs Linux 5.13"},
        {NO_FILTER "Landlock_ABI: -95", "", "landlock=on", "without it in lsm="},
        {FILTERS(1) "Landlock_ABI: -1", "", "landlock=on", "inherited seccomp filter"},
        {"NoNewPrivs: 0\n", "", "seccomp_args=on", "has no seccomp"},
        {"Core_Cookie: -19", "", "core_sched=on", "no core runs two threads"},
        {"Core_Cookie: -22", "", "core_sched=on", "CONFIG_SCHED_CORE"},
        {"Core_Cookie: 5e1f", "", "core_sched=off", "inherited"},
        {ABLE, "", "core_sched=on nosmt=on", "nosmt takes away"},
        {ABLE, "", "core_sched=on +nosmt=force", "nosmt takes away"},
        {ABLE, "", "shstk=on", "the CPU lacks"},
        {NO_FILTER, "", "shstk=on", "Linux 6.6"},
        {ABLE "Shell_Shadow_Stack: 0", "user_shstk", "shstk=on", "glibc 2.39"},
    };

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(pair_release) struct pair pair = {machine(cases[i].task, cases[i].flags)};

        assert_false(pair_plan(&pair, VIA_ALL, "", cases[i].variant));
        assert_int_equal(pair.err.kind, ERROR_STATE);
        assert_contains(pair.err.message, cases[i].reason);
    }
}

static void test_a_thread_proves_or_contradicts_its_variant(void **unused)
{
    static const struct {
        const char *variant, *id, *thread, *outcome;
    } cases[] = {
        {"shstk=on", "shstk", "x86_Thread_features: shstk wrss", "verified"},
        {"shstk=on", "shstk", "x86_Thread_features: \nx86_Thread_features_locked: shstk",
         "shstk should be on"},
        {"shstk=off", "shstk", "x86_Thread_features: shstk", "shstk should be off"},
        {"shstk=off", "shstk", "x86_Thread_features: ", "verified"},
        {"core_sched=on", "core_sched", "Core_Cookie: -1", "unverified"},
        {"core_sched=on", "core_sched", "Core_Cookie: 0\nCore_Cookie_Hidden: 1", "unverified"},
        {"core_sched=off", "core_sched", "Core_Cookie: 5e1f", "core_sched should be off"},
        {"landlock=on", "landlock", "NoNewPrivs: 1", "unverified"},
        {"landlock=on", "landlock", "Landlock_Domain: none", "landlock should be on"},
        {"seccomp_args=on", "seccomp_args", NO_FILTER, "seccomp_args should be on"},
        {"seccomp_args=off", "seccomp_args", FILTERS(1), "unverified"},
        {"seccomp_args=on seccomp=on", "seccomp", FILTERS(1), "seccomp should be on"},
        {"seccomp_args=on seccomp=on", "seccomp", "Seccomp: 2", "unverified"},
        {"seccomp_args=on seccomp=off", "seccomp", FILTERS(2), "seccomp should be off"},
        {"seccomp_args=on ?seccomp=off", "seccomp_args", FILTERS(1), "verified"},
    };

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(pair_release)
        struct pair pair = {machine(ABLE "Shell_Shadow_Stack: 1", "user_shstk")};

        assert_true(pair_plan(&pair, VIA_ALL, cases[i].variant, cases[i].variant));
        const bool held = recipe_verify_task(&pair.recipes[1], &pair.machine, cases[i].thread,
                                             &pair.proofs, &pair.err);
        const char *outcome = held ? pair_proof(&pair, cases[i].id) : pair.err.message;
        if (!text_starts(outcome, cases[i].outcome))
            fail_msg("%s with '%s': %s", cases[i].variant, cases[i].thread, outcome);
    }
}

static void test_the_first_landlock_is_warned_of(void **unused)
{
    SCOPED(pair_release) struct pair pair = {machine(NO_FILTER "Landlock_ABI: 1", "")};

    (void)unused;
    assert_true(pair_plan(&pair, VIA_ALL, "", "landlock=on"));
    assert_non_null(notes_find(&pair.notes, "landlock-no-moves"));
}

static bool blames_l1d_flush(const char *log, const char *smt_active)
{
    SCOPED(pair_release) struct pair pair = {machine(ABLE, "")};

    assert_true(pair_plan(&pair, VIA_ALL, "", ""));
    machine_set(&pair.machine, KEY_LOG, log);
    machine_set(&pair.machine, PATH_SMT_ACTIVE, smt_active);
    error_record(&pair.err, ERROR_FAILED, "'sh' exited with status 135");
    recipe_explain_failure(&pair.recipes[1], &pair.machine, &pair.err);
    return strstr(pair.err.message, "asked for the flush with SIGBUS");
}

static void test_a_death_by_l1d_flush_is_explained(void **unused)
{
    static const char announced[] = "Conditional flush on switch_mm() enabled";
    SCOPED(pair_release) struct pair pair = {machine(ABLE, "")};

    (void)unused;
    assert_true(blames_l1d_flush(announced, "1"));
    assert_false(blames_l1d_flush(announced, "0"));
    assert_false(blames_l1d_flush("Linux version 6.1", "1"));
    assert_false(pair_plan(&pair, VIA_ALL, "", "l1d_flush=on"));
    assert_contains(pair.err.message, "SIGBUS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_refusal_has_its_reason),
        cmocka_unit_test(test_a_thread_proves_or_contradicts_its_variant),
        cmocka_unit_test(test_the_first_landlock_is_warned_of),
        cmocka_unit_test(test_a_death_by_l1d_flush_is_explained),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
