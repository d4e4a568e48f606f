#include "base/text.h"
#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/knob.h"
#include "support/recipes.h"
#include "support/test.h"

typedef struct snapshot machine_maker(void);

static struct snapshot in_container(void)
{
    struct snapshot machine = machine_milan();

    machine_inherit(&machine, "thread force mitigated", "conditional force disabled", 1);
    return machine;
}

static struct snapshot booted_unprotected(void)
{
    struct snapshot machine = machine_milan();

    machine_report(&machine, "spec_store_bypass", "Vulnerable");
    machine_inherit(&machine, "vulnerable", "always enabled", 0);
    return machine;
}

static struct snapshot arm_forced_on(void)
{
    struct snapshot machine = machine_graviton();

    machine_set(&machine, PATH_CMDLINE, "ssbd=force-on");
    machine_inherit(&machine, "not vulnerable", "unknown", 0);
    return machine;
}

static struct snapshot before_the_prctl(void)
{
    struct snapshot machine = {0};

    machine_set(&machine, KEY_TASK, "Prctl_Store_Bypass: -22\nPrctl_Indirect_Branch: -22\n");
    return machine;
}

static struct snapshot bpf_locked(void)
{
    struct snapshot machine = machine_milan();

    machine_set(&machine, "/proc/sys/kernel/unprivileged_bpf_disabled", "1");
    return machine;
}

static struct snapshot partial_smt(void)
{
    struct snapshot machine = machine_skylake();

    machine_set(&machine, PATH_SMT_CONTROL, "2");
    return machine;
}

static struct snapshot with_own_modes(void)
{
    struct snapshot machine = machine_skylake();

    machine_set(&machine, PATH_CMDLINE, "retbleed=stuff mds=full,nosmt spectre_v2=ibrs");
    machine_report(&machine, "retbleed", "Mitigation: Stuffing");
    return machine;
}

static struct snapshot with_enhanced_ibrs(void)
{
    struct snapshot machine = machine_skylake();

    machine_report(&machine, "spectre_v2", "Mitigation: Enhanced IBRS; IBPB: conditional");
    machine_report(&machine, "retbleed", "Not affected");
    return machine;
}

static struct snapshot with_plain_kcfi(void)
{
    struct snapshot machine = machine_skylake();

    machine_set(&machine, KEY_LOG, "Linux version 6.12.0\nSMP alternatives: Using standard kCFI");
    assert_true(kconfig_store(&machine, "CONFIG_X86_64=y\nCONFIG_CFI_CLANG=y\n", "config"));
    return machine;
}

static void test_the_lightest_switch_is_chosen(void **unused)
{
    static const struct {
        machine_maker *machine;
        unsigned offered;
        const char *id, *off, *on;
    } cases[] = {
        {machine_milan, VIA_ALL, "ssbd", "PR_SPEC_ENABLE", "PR_SPEC_DISABLE"},
        {machine_milan, VIA_ALL, "ibpb", "IBPB only", "IBPB only"},
        {machine_skylake, VIA_ALL, "stibp", "IBPB and STIBP", "IBPB and STIBP"},
        {machine_rhel7, VIA_ALL, "ssbd", "PR_SPEC_ENABLE", "PR_SPEC_DISABLE"},
        {machine_rhel7, VIA_ALL, "pti", "pti_enabled=0", "pti_enabled=1"},
        {machine_rhel7, VIA_BOOT, "ibrs", "noibrs", ""},
        {machine_skylake, VIA_ALL, "nosmt", "control=on", "control=off"},
        {partial_smt, VIA_ALL, "nosmt", "control=on", "control=off"},
        {machine_skylake, VIA_ALL, "mds", "mds=off mmio_stale_data=off", "mds=full"},
        {machine_skylake, VIA_ALL, "ibrs", "spectre_v2=retpoline", "spectre_v2=ibrs"},
        {machine_skylake, VIA_ALL, "retpoline", "spectre_v2=ibrs", "spectre_v2=retpoline"},
        {machine_milan, VIA_ALL, "retpoline", "spectre_v2=off", "spectre_v2=retpoline"},
        {machine_milan, VIA_ALL, "pti", "pti=off", "pti=on"},
        {machine_graviton, VIA_ALL, "pti", "kpti=0", "kpti=1"},
        {with_own_modes, VIA_ALL, "retbleed", "retbleed=off", "retbleed=stuff"},
        {with_own_modes, VIA_ALL, "mds", "mds=off", "mds=full,nosmt"},
        {with_own_modes, VIA_ALL, "v2", "spectre_v2=off", "spectre_v2=ibrs"},
        {in_container, VIA_ALL, "ssbd", "disable=off", "disable=on"},
    };

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(pair_release) struct pair pair = {cases[i].machine()};
        SCOPED(mem_free) char *off = text_format("%s=off", cases[i].id);
        SCOPED(mem_free) char *on = text_format("%s=on", cases[i].id);

        if (!pair_plan(&pair, cases[i].offered, off, on))
            fail_msg("%s: %s", cases[i].id, pair.err.message);
        assert_contains(strmap_get(&pair.recipes[0].actions, cases[i].id), cases[i].off);
        assert_contains(strmap_get(&pair.recipes[1].actions, cases[i].id), cases[i].on);
    }
}

static void test_what_cannot_be_reached_is_refused_with_the_reason(void **unused)
{
    static const struct {
        machine_maker *machine;
        unsigned offered;
        enum error_kind kind;
        const char *first, *second, *reason;
    } cases[] = {
        {in_container, VIA_PROCESS, ERROR_STATE, "ssbd=off", "ssbd=on", "container"},
        {in_container, VIA_PROCESS, ERROR_STATE, "seccomp=off", "seccomp=on", "Seccomp_filters: 1"},
        {in_container, VIA_PROCESS, ERROR_STATE, "", "ssbd=on", "same state"},
        {machine_milan, VIA_PROCESS, ERROR_STATE, "", "ssbd=off", "same state"},
        {booted_unprotected, VIA_PROCESS, ERROR_STATE, "", "ssbd=on", "off for every process"},
        {arm_forced_on, VIA_PROCESS, ERROR_STATE, "ssbd=off", "ssbd=on", "on for every process"},
        {before_the_prctl, VIA_PROCESS, ERROR_STATE, "ssbd=off", "ssbd=on", "no such switch"},
        {machine_milan, VIA_ALL, ERROR_STATE, "stibp=off", "stibp=on", "changes only ibpb"},
        {machine_skylake, VIA_ALL, ERROR_STATE, "", "ibpb=on stibp=off", "one prctl"},
        {machine_graviton, VIA_ALL, ERROR_STATE, "", "ibpb=on", "architecture"},
        {machine_skylake, VIA_PROCESS, ERROR_STATE, "", "pti=off", "--allow-reboot"},
        {machine_skylake, VIA_PROCESS, ERROR_STATE, "", "+nopti", "--allow-reboot"},
        {machine_skylake, VIA_PROCESS, ERROR_STATE, "", "nosmt=on", "--allow-knobs"},
        {machine_skylake, VIA_PROCESS, ERROR_STATE, "", "@vm.swappiness=1", "--allow-knobs"},
        {machine_milan, VIA_ALL, ERROR_STATE, "mds=off", "mds=on", "not affected"},
        {machine_milan, VIA_ALL, ERROR_STATE, "", "ibrs=on", "only on Intel"},
        {machine_skylake, VIA_ALL, ERROR_STATE, "", "taa=off", "TSX disabled"},
        {machine_skylake, VIA_ALL, ERROR_STATE, "", "mds=off mmio=on", "buffer clear"},
        {machine_skylake, VIA_ALL, ERROR_STATE, "", "v2=off ibrs=on", "part of v2"},
        {machine_skylake, VIA_ALL, ERROR_STATE, "", "v2=off ibpb=on", "with spectre_v2=off"},
        {machine_skylake, VIA_ALL, ERROR_STATE, "", "+mitigations=off ssbd=on", "every process"},
        {with_enhanced_ibrs, VIA_ALL, ERROR_STATE, "", "retbleed=on", "enhanced IBRS"},
        {with_plain_kcfi, VIA_ALL, ERROR_STATE, "", "cfi=off", "no parameter changes it"},
        {machine_skylake, VIA_ALL, ERROR_STATE, "", "slab_virtual=on", "--kernel"},
        {machine_rhel7, VIA_KNOB, ERROR_STATE, "", "ibpb=off", "read-only"},
        {bpf_locked, VIA_ALL, ERROR_STATE, "", "unprivileged_bpf_disabled=off", "locked"},
        {machine_skylake, VIA_ALL, ERROR_USAGE, "", "pti=on +nopti", "contradicts"},
        {machine_skylake, VIA_ALL, ERROR_USAGE, "", "pti=on kpti=off", "both on and off"},
        {machine_skylake, VIA_ALL, ERROR_USAGE, "", "ssdb=on", "'ssbd'"},
        {machine_skylake, VIA_ALL, ERROR_USAGE, "", "ssbd=1", "on (protected) or off"},
        {machine_skylake, VIA_ALL, ERROR_USAGE, "", "@/sys/../etc/x=1", "no knob"},
        {machine_skylake, VIA_ALL, ERROR_USAGE, "", "@kernel.modules_disabled=0x1", "irreversible"},
        {machine_skylake, VIA_ALL, ERROR_USAGE, "", "@kernel/unprivileged_bpf_disabled=1",
         "value 2"},
        {machine_skylake, VIA_ALL, ERROR_USAGE, "",
         "@/sys/devices/system/cpu/smt//./control=forceoff", "irreversible"},
        {machine_skylake, VIA_ALL, ERROR_USAGE, "", "bpf_jit_harden=on @net.core.bpf_jit_harden=1",
         "keep one"},
    };

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(pair_release) struct pair pair = {cases[i].machine()};

        if (pair_plan(&pair, cases[i].offered, cases[i].first, cases[i].second))
            fail_msg("'%s' was accepted", cases[i].second);
        assert_contains(pair.err.message, cases[i].reason);
        assert_int_equal(pair.err.kind, cases[i].kind);
    }
}

static void test_recipes_carry_switches_knobs_and_words(void **unused)
{
    SCOPED(pair_release) struct pair pair = {machine_rhel7()};
    const struct recipe *plain = &pair.recipes[0], *recipe = &pair.recipes[1];

    (void)unused;
    assert_true(pair_plan(&pair, VIA_ALL, "", "ssbd=on ibrs=off init_on_free=on +x=1 +-- +single"));
    assert_int_equal(recipe->switches[SWITCH_STORE_BYPASS], SWITCH_ON);
    assert_int_equal(plain->switches[SWITCH_STORE_BYPASS], SWITCH_INHERIT);
    assert_string_equal(recipe->append, "x=1 init_on_free=1 -- single");
    assert_null(plain->append);
    assert_int_equal(recipe->knob_values.count, 1);
    assert_string_equal(recipe->knob_paths.items[1], PATH_RETPOLINE_KNOB);
    assert_int_equal(plain->knob_values.count, 0);
    assert_int_equal(plain->knob_paths.count, 2);
}

static void test_a_cost_that_may_mislead_gets_a_note(void **unused)
{
    SCOPED(pair_release) struct pair pair = {machine_milan()};

    (void)unused;
    machine_report(&pair.machine, "spec_rstack_overflow", "Vulnerable: Safe RET, no microcode");
    assert_true(pair_plan(&pair, VIA_ALL, "pti=off srso=off", "pti=on srso=on"));
    assert_int_equal(pair.notes.count, 2);
    assert_non_null(notes_find(&pair.notes, "forced"));
    assert_non_null(notes_find(&pair.notes, "no-microcode"));
}

static void test_switchable_gives_one_id_for_each_switch(void **unused)
{
    static const struct {
        machine_maker *machine;
        unsigned offered;
        const char *ids;
        size_t notes;
    } cases[] = {
        {machine_skylake, VIA_PROCESS, "ibpb ssbd seccomp", 0},
        {machine_milan, VIA_PROCESS, "ibpb ssbd seccomp", 0},
        {machine_graviton, VIA_PROCESS, "ssbd seccomp", 0},
        {in_container, VIA_PROCESS, "", 4},
        {machine_skylake, VIA_ALL,
         "pti v2 ibpb ssbd mds nosmt seccomp init_on_alloc init_on_free bpf_jit_harden", 0},
    };

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(pair_release) struct pair pair = {cases[i].machine()};
        SCOPED(strlist_release) struct strlist ids = {0};
        SCOPED(buf_release) struct buf text = {0};

        recipes_switchable(&pair.machine, cases[i].offered, &ids, &pair.notes);
        strlist_join(&text, &ids, " ");
        assert_string_equal(buf_str(&text), cases[i].ids);
        assert_int_equal(pair.notes.count, cases[i].notes);
    }
}

static void test_knob_values_match_as_the_kernel_prints_them(void **unused)
{
    (void)unused;
    assert_true(knob_holds("always [madvise] never", "madvise"));
    assert_false(knob_holds("always [madvise] never", "always"));
    assert_true(knob_holds("none voluntary (full)", "full"));
    assert_true(knob_holds("4096\t8192", "4096 8192"));
    assert_false(knob_holds("4096\t8192", "8192"));
    assert_true(knob_holds("Y", "1"));
    assert_false(knob_holds("N", "force"));
    assert_false(knob_holds("10", "1"));
    assert_false(knob_holds("1", ""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_lightest_switch_is_chosen),
        cmocka_unit_test(test_what_cannot_be_reached_is_refused_with_the_reason),
        cmocka_unit_test(test_recipes_carry_switches_knobs_and_words),
        cmocka_unit_test(test_a_cost_that_may_mislead_gets_a_note),
        cmocka_unit_test(test_switchable_gives_one_id_for_each_switch),
        cmocka_unit_test(test_knob_values_match_as_the_kernel_prints_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
