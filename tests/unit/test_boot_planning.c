/* Boot switches against the rest of the command line, as each kernel parses it. */
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/kconfig.h"
#include "support/recipes.h"
#include "support/test.h"

/* A Skylake with KVM that runs `release` with the usual words `line`. Each report that is given
 * ("FILE=TEXT", divided by '|') replaces that of a default boot. */
struct ground {
    const char *release, *line, *reports;
};

static struct snapshot machine_on(struct ground ground)
{
    struct snapshot machine = machine_skylake();
    SCOPED(strlist_release) struct strlist reports = {0};

    machine_set(&machine, KEY_RELEASE, ground.release);
    machine_set(&machine, PATH_CMDLINE, ground.line ? ground.line : "ro");
    machine_report(&machine, "l1tf", "Mitigation: PTE Inversion; VMX: conditional cache flushes");
    machine_report(&machine, "retbleed", "Mitigation: IBRS");
    strlist_split(&reports, ground.reports ? ground.reports : "", "|");
    for (size_t i = 0; i < reports.count; i++) {
        char *text = reports.items[i];
        const char *file = strsep(&text, "=");

        machine_report(&machine, file, text);
    }
    return machine;
}

static void test_a_variant_that_would_lose_is_refused(void **unused)
{
    static const struct {
        struct ground ground;
        const char *variant, *reason;
    } cases[] = {
        {{"6.12.0"}, "+mitigations=off +pti=on", "mitigations=off overrides it on Linux 6.12.0"},
        {{"6.1.0"}, "+mds=full +mitigations=off", "mitigations=off overrides it"},
        {{"6.16.12"}, "+mitigations=off mmio=on", "boots with mitigations=off"},
        {{"6.12.0", "mitigations=off", "mds=Vulnerable"}, "mds=on", "always boots with that"},
        {{"6.1.0", "pti=on"}, "+nopti", "pti=on overrides it"},
        {{"6.12.0", "nospectre_v2", "spectre_v2=Vulnerable"}, "+spectre_v2=ibrs", "nospectre_v2"},
        {{"6.12.0", "mitigations=auto,nosmt"}, "l1tf=off", "mitigations=auto,nosmt"},
        {{"6.12.0", "kvm_intel.vmentry_l1d_flush=always"}, "+l1tf=off", "flush=always overrides"},
        {{"6.12.0"}, "+spectre_v2=on +spectre_v2_user=off", "spectre_v2=on overrides it"},
        {{"6.12.0"}, "+nospectre_v2 retbleed=on", "boots with nospectre_v2"},
        {{"6.12.0"}, "+slub_debug=FZP slab_nomerge=off", "slub_debug=FZP, which turns it on"},
        {{"6.12.0"}, "+spec_store_bypass_disable=on ssbd=off", "which turns it on"},
        {{"7.3.0"}, "user_user=off ssbd=on", "takes it away from every process"},
        {{"7.3.0", "mitigations=auto,no_user_kernel"}, "+mitigations=auto", "cannot turn back on"},
        {{"6.12.0"}, "guest_host=off", "need Linux 6.17 on x86, and this is 6.12.0"},
        {{"6.16.3"}, "+mitigations=auto,no_guest_host", "Linux 6.17 on x86, and this is 6.16.3"},
        {{"6.1.0", NULL, "retbleed=Not affected"}, "retbleed=on", "needs Linux 6.2"},
        {{"5.10.0"}, "tsa=off", "this kernel does not know it"},
        {{"6.12.0", NULL, "l1tf=Mitigation: PTE Inversion"}, "l1tf=on", "no parameter changes it"},
        {{"6.12.0", NULL, "spectre_v2=Mitigation: Retpolines; BHI: Retpoline"},
         "bhi=on",
         "retpoline does its work"},
        {{"6.12.0"}, "pti=on", "same state"},
        /* The other three keep each of its mitigations on. */
        {{"7.3.0"}, "guest_guest=off", "guest_guest switches no mitigation here"},
    };

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(pair_release) struct pair pair = {machine_on(cases[i].ground)};

        if (pair_plan(&pair, VIA_PROCESS | VIA_BOOT, "", cases[i].variant))
            fail_msg("'%s' was accepted on %s", cases[i].variant, cases[i].ground.release);
        assert_contains(pair.err.message, cases[i].reason);
        assert_int_equal(pair.err.kind, ERROR_STATE);
    }
}

static void test_a_variant_gets_the_words_that_win(void **unused)
{
    static const struct {
        struct ground ground;
        const char *variant, *append, *dropped;
    } cases[] = {
        {{"6.1.0"}, "+mitigations=off pti=on", "mitigations=off pti=on", ""},
        {{"6.17.13"}, "+mitigations=off mmio=on", "mitigations=off mmio_stale_data=full", ""},
        {{"6.12.0", "pti=on"}, "+nopti", "nopti", ""},
        {{"6.12.0"}, "+spectre_v2_user=on +nosmt", "spectre_v2_user=on nosmt", ""},
        {{"6.12.0", "nospectre_v2", "spectre_v2=Vulnerable"},
         "v2=on",
         "spectre_v2=auto",
         "nospectre_v2"},
        {{"6.12.0", "kvm-intel.vmentry_l1d_flush=always"},
         "l1tf=off",
         "l1tf=off",
         "kvm-intel.vmentry_l1d_flush=always"},
        {{"5.10.0", "slab_nomerge"}, "slab_nomerge=off", "slab_merge", "slab_nomerge"},
        {{"6.12.0", "nokaslr"}, "kaslr=on", "", "nokaslr"},
        /* With TSX back, taa would keep the buffer clear. */
        {{"6.12.0"},
         "mds=off notsx=off",
         "mds=off tsx_async_abort=off mmio_stale_data=off tsx=on",
         ""},
        {{"7.3.0"},
         "guest_host=off user_kernel=off",
         "mitigations=auto,no_user_kernel,no_guest_host",
         ""},
        {{"7.3.0", "mitigations=auto,nosmt,no_user_kernel,no_user_user", "meltdown=Vulnerable"},
         "user_kernel=on",
         "mitigations=auto,nosmt,no_user_user",
         "mitigations=auto,nosmt,no_user_kernel,no_user_user"},
    };

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(pair_release) struct pair pair = {machine_on(cases[i].ground)};
        SCOPED(buf_release) struct buf dropped = {0};

        if (!pair_plan(&pair, VIA_BOOT, "", cases[i].variant))
            fail_msg("'%s': %s", cases[i].variant, pair.err.message);
        strlist_join(&dropped, &pair.recipes[1].dropped, " ");
        assert_string_equal(pair.recipes[1].append ? pair.recipes[1].append : "", cases[i].append);
        assert_string_equal(buf_str(&dropped), cases[i].dropped);
    }
}

static void test_a_word_that_was_to_go_must_be_gone(void **unused)
{
    SCOPED(pair_release) struct pair pair = {machine_on((struct ground){"6.12.0", "nokaslr"})};

    (void)unused;
    assert_true(pair_plan(&pair, VIA_BOOT, "", "kaslr=on"));
    assert_false(recipe_verify_machine(&pair.recipes[1], &pair.machine, &pair.proofs, &pair.err));
    assert_contains(pair.err.message, "still got 'nokaslr'");
}

static void test_on_is_the_mode_that_the_machine_runs(void **unused)
{
    static const struct {
        struct ground ground;
        const char *id, *action;
    } cases[] = {
        {{"6.12.0", "spec_rstack_overflow=ibpb", "spec_rstack_overflow=Mitigation: IBPB"},
         "srso",
         "spec_rstack_overflow=ibpb"},
        {{"6.12.0", "tsa=user", "tsa=Mitigation: Clear CPU buffers: user/kernel boundary"},
         "tsa",
         "tsa=user"},
        /* tsa=on would add the clear on VM entry. */
        {{"7.3.0", "mitigations=auto,no_guest_host,no_guest_guest",
          "tsa=Mitigation: Clear CPU buffers: user/kernel boundary"},
         "tsa",
         ""},
    };

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(pair_release) struct pair pair = {machine_on(cases[i].ground)};
        SCOPED(mem_free) char *off = text_format("%s=off", cases[i].id);
        SCOPED(mem_free) char *on = text_format("%s=on", cases[i].id);

        if (!pair_plan(&pair, VIA_BOOT, off, on))
            fail_msg("%s: %s", cases[i].id, pair.err.message);
        assert_string_equal(strmap_get(&pair.recipes[1].actions, cases[i].id), cases[i].action);
    }
}

static void test_any_other_mode_is_named(void **unused)
{
    SCOPED(pair_release) struct pair pair = {machine_on((struct ground){"6.12.0"})};

    (void)unused;
    assert_true(pair_plan(&pair, VIA_BOOT, "retbleed=off", "retbleed=on +retbleed=stuff"));
    recipe_note_modes(&pair.recipes[1], &pair.machine, &pair.notes);
    assert_null(notes_find(&pair.notes, "other-mode"));
    machine_report(&pair.machine, "retbleed", "Mitigation: Stuffing");
    recipe_note_modes(&pair.recipes[1], &pair.machine, &pair.notes);
    assert_non_null(notes_find(&pair.notes, "other-mode"));
    assert_contains(notes_find(&pair.notes, "other-mode")->message,
                    "as on (Stuffing). Left alone, this machine has it on (IBRS)");
}

/* As an appended retbleed=force leaves it, which no plan can rule out on another kernel. */
static void test_new_words_for_the_same_state_are_no_contrast(void **unused)
{
    const struct ground ground = {
        "6.12.0", NULL,
        "retbleed=Not affected|spectre_v2=Mitigation: Enhanced IBRS; IBPB: conditional"};
    SCOPED(snapshot_release) struct snapshot untouched = machine_on(ground);
    SCOPED(pair_release) struct pair pair = {machine_on(ground)};

    (void)unused;
    assert_true(pair_plan(&pair, VIA_BOOT, "", "+retbleed=force"));
    machine_report(&pair.machine, "retbleed", "Mitigation: Enhanced IBRS");
    assert_true(pair_boot(&pair));
    assert_contains(pair_proof(&pair, "retbleed"), "unverified: it changes nothing here");
    assert_false(recipe_verify_contrast(&pair.recipes[1], &pair.machine, &pair.recipes[0],
                                        &untouched, &pair.err));
    assert_contains(pair.err.message, "ibrs does its work");
}

static void test_the_configuration_decides_what_can_lose(void **unused)
{
    static const struct {
        const char *release, *config, *variant, *reason;
    } cases[] = {
        {"6.12.0", "CONFIG_PAGE_POISONING=y", "+page_poison=1 init_on_free=on", "page_poison=1"},
        {"6.12.0", "CONFIG_X86=y", "+page_poison=1 init_on_free=on", NULL},
        {"5.10.0", "CONFIG_X86=y", "slab_nomerge=off", "has no slab_merge"},
        {"6.1.0", "CONFIG_X86=y", "slab_nomerge=off", NULL},
        {"7.3.0", "CONFIG_X86=y", "guest_host=on", "without CONFIG_KVM"},
    };

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(pair_release) struct pair pair = {machine_on((struct ground){cases[i].release})};

        assert_true(kconfig_store(&pair.machine, cases[i].config, "config"));
        assert_int_equal(pair_plan(&pair, VIA_BOOT, "", cases[i].variant), !cases[i].reason);
        if (cases[i].reason)
            assert_contains(pair.err.message, cases[i].reason);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_variant_that_would_lose_is_refused),
        cmocka_unit_test(test_a_variant_gets_the_words_that_win),
        cmocka_unit_test(test_a_word_that_was_to_go_must_be_gone),
        cmocka_unit_test(test_on_is_the_mode_that_the_machine_runs),
        cmocka_unit_test(test_any_other_mode_is_named),
        cmocka_unit_test(test_new_words_for_the_same_state_are_no_contrast),
        cmocka_unit_test(test_the_configuration_decides_what_can_lose),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
