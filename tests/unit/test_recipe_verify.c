#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "mitigation/snapshot/kconfig.h"
#include "support/recipes.h"
#include "support/test.h"

#define PLAN(machine, first, second)                     \
    SCOPED(pair_release) struct pair pair = {machine()}; \
    (void)unused;                                        \
    assert_true(pair_plan(&pair, VIA_ALL, first, second))

#define assert_refuted(call, reason)                  \
    do {                                              \
        assert_false(call);                           \
        assert_int_equal(pair.err.kind, ERROR_STATE); \
        assert_contains(pair.err.message, reason);    \
    } while (0)

#define assert_proof(subject, start) assert_true(text_starts(pair_proof(&pair, subject), start))

static bool run_task(struct pair *pair, size_t variant, const char *task_state)
{
    proofs_release(&pair->proofs);
    return recipe_verify_task(&pair->recipes[variant], &pair->machine, task_state, &pair->proofs,
                              &pair->err);
}

/* Against the first variant, on an untouched machine. */
static bool has_contrast(struct pair *pair, struct snapshot (*make)(void))
{
    SCOPED(snapshot_release) struct snapshot untouched = make();

    return recipe_verify_contrast(&pair->recipes[1], &pair->machine, &pair->recipes[0], &untouched,
                                  &pair->err);
}

static void test_a_process_switch_is_proved_in_the_process(void **unused)
{
    PLAN(machine_milan, "", "ssbd=on");

    assert_true(run_task(&pair, 1, "Speculation_Store_Bypass: thread mitigated\n"));
    assert_proof("ssbd", "verified: Speculation_Store_Bypass: thread mitigated");
    assert_true(run_task(&pair, 1, "Prctl_Store_Bypass: 5\n"));
    assert_proof("ssbd", "verified: PR_GET_SPECULATION_CTRL answered 5");
    assert_true(run_task(&pair, 1, NULL));
    assert_proof("ssbd", "unverified");
    assert_refuted(
        run_task(&pair, 1, "Speculation_Store_Bypass: thread vulnerable\nPrctl_Store_Bypass: 5\n"),
        "thread vulnerable");
    assert_refuted(
        run_task(&pair, 1, "Speculation_Store_Bypass: thread mitigated\nPrctl_Store_Bypass: 3\n"),
        "when it started");
}

static void test_the_variant_that_sets_nothing_is_proved_too(void **unused)
{
    PLAN(machine_milan, "", "ibpb=on");

    assert_true(run_task(&pair, 0, "SpeculationIndirectBranch: conditional enabled\n"));
    assert_string_equal(pair.proofs.items[0].wanted, "off");
    assert_proof("ibpb", "verified");
    assert_refuted(run_task(&pair, 0, "SpeculationIndirectBranch: conditional disabled\n"),
                   "should be off");
}

static void test_the_shared_prctl_proves_only_what_it_moves(void **unused)
{
    PLAN(machine_skylake, "stibp=off", "stibp=on");

    assert_true(run_task(&pair, 1, "SpeculationIndirectBranch: conditional disabled\n"));
    machine_set(&pair.machine, PATH_SMT_ACTIVE, "0");
    assert_refuted(run_task(&pair, 1, "SpeculationIndirectBranch: conditional disabled\n"),
                   "SMT is not active");
}

static void test_an_inherited_filter_does_not_count(void **unused)
{
    PLAN(machine_milan, "", "seccomp=on");

    assert_true(run_task(&pair, 1, "Seccomp: 2\n"));
    assert_proof("seccomp", "verified");
    machine_inherit(&pair.machine, "thread vulnerable", "conditional enabled", 1);
    assert_refuted(run_task(&pair, 1, "Seccomp: 2\nSeccomp_filters: 1\n"), "Seccomp_filters: 1");
    assert_true(run_task(&pair, 1, "Seccomp: 2\nSeccomp_filters: 2\n"));
    assert_proof("seccomp", "verified");
    assert_true(run_task(&pair, 1, "Seccomp: 2\n"));
    assert_proof("seccomp", "unverified");
}

static void test_a_boot_switch_must_arrive_and_take_effect(void **unused)
{
    PLAN(machine_skylake, "", "pti=off");

    assert_refuted(recipe_verify_machine(&pair.recipes[1], &pair.machine, &pair.proofs, &pair.err),
                   "did not get 'pti=off'");
    assert_refuted(pair_boot(&pair), "pti is on (PTI) despite --set pti=off");
    machine_report(&pair.machine, "meltdown", "Vulnerable");
    assert_true(pair_boot(&pair));
    assert_proof("pti", "verified: meltdown: Vulnerable");
    assert_true(has_contrast(&pair, machine_skylake));
}

static struct snapshot skylake_on_6_17(void)
{
    struct snapshot machine = machine_skylake();

    machine_set(&machine, KEY_RELEASE, "6.17.0");
    return machine;
}

static void test_an_attack_vector_that_was_turned_off_stays_off(void **unused)
{
    PLAN(skylake_on_6_17, "", "+mitigations=auto,no_user_kernel +mitigations=auto");

    assert_true(pair_boot(&pair));
    assert_proof("mitigations", "unverified: it cannot turn back on");
}

static void test_losing_to_mitigations_off_is_explained(void **unused)
{
    PLAN(skylake_on_6_17, "", "+mitigations=off +pti=on");

    /* Another kernel boots than the plan was made for. */
    machine_set(&pair.machine, KEY_RELEASE, "6.12.0");
    assert_refuted(pair_boot(&pair), "despite mitigations=off");
    machine_report(&pair.machine, "spectre_v2", "Vulnerable; IBPB: disabled; STIBP: disabled");
    machine_report(&pair.machine, "spec_store_bypass", "Vulnerable");
    machine_report(&pair.machine, "mds", "Vulnerable; SMT vulnerable");
    machine_report(&pair.machine, "mmio_stale_data", "Vulnerable");
    assert_true(pair_boot(&pair));
    assert_proof("mitigations", "verified");
    machine_report(&pair.machine, "meltdown", "Vulnerable");
    assert_refuted(pair_boot(&pair), "from Linux 6.7 to 6.16");
}

static void test_a_coupling_that_undoes_a_parameter_is_explained(void **unused)
{
    PLAN(machine_skylake, "", "+mds=off");

    assert_refuted(pair_boot(&pair), "add mmio_stale_data=off");
}

static void test_a_mode_that_fell_back_is_a_contradiction(void **unused)
{
    PLAN(machine_skylake, "", "+retbleed=stuff");

    machine_report(&pair.machine, "retbleed", "Mitigation: IBRS");
    assert_refuted(pair_boot(&pair), "on (IBRS) despite retbleed=stuff");
}

static void test_a_misspelt_parameter_is_caught_and_a_new_one_is_usable(void **unused)
{
    PLAN(machine_skylake, "", "+nopit");

    assert_true(pair_boot(&pair));
    assert_proof("nopit", "unverified");
    assert_true(has_contrast(&pair, machine_skylake));

    strmap_setf(
        &pair.machine.files, KEY_LOG, "%s\n%s", evidence_file(&pair.machine, KEY_LOG),
        "Unknown kernel command line parameters \"x=1 nopit\", will be passed to user space.");
    assert_refuted(has_contrast(&pair, machine_skylake), "Did you mean 'nopti'?");
    machine_report(&pair.machine, "meltdown", "Vulnerable");
    assert_true(has_contrast(&pair, machine_skylake));
}

static void test_a_parameter_with_nothing_to_switch_is_no_contrast(void **unused)
{
    PLAN(machine_milan, "", "+nopti");

    assert_true(pair_boot(&pair));
    assert_refuted(has_contrast(&pair, machine_milan), "without nopti too");
}

static void test_a_vendor_parameter_on_mainline_proves_nothing(void **unused)
{
    PLAN(machine_milan, "", "+noibrs");

    assert_true(pair_boot(&pair));
    assert_proof("noibrs", "unverified: this kernel ignores it");
    assert_refuted(has_contrast(&pair, machine_milan), "'noibrs'");
}

static void test_what_has_no_read_back_is_unverified(void **unused)
{
    PLAN(machine_milan, "", "hardened_usercopy=off ?CONFIG_RETPOLINE=y ?CONFIG_NEW=n ?ssbd=off");

    assert_true(pair_boot(&pair));
    assert_proof("hardened_usercopy", "unverified");
    assert_proof("CONFIG_RETPOLINE", "unverified");
    assert_proof("ssbd", "verified");
    kconfig_store(&pair.machine, "CONFIG_MITIGATION_RETPOLINE=y\n", "the file");
    assert_true(pair_boot(&pair));
    assert_proof("CONFIG_RETPOLINE", "verified");
    kconfig_store(&pair.machine, "CONFIG_RETPOLINE=y\nCONFIG_NEW=m\n", "the file");
    assert_refuted(pair_boot(&pair), "CONFIG_NEW=m in the file");
}

static void test_a_knob_is_read_back(void **unused)
{
    PLAN(machine_milan, "", "@vm.swappiness=10");

    assert_true(pair_boot(&pair));
    assert_proof("/proc/sys/vm/swappiness", "unverified");
    machine_set(&pair.machine, "/proc/sys/vm/swappiness", "60");
    assert_refuted(pair_boot(&pair), "reads '60'");
    machine_set(&pair.machine, "/proc/sys/vm/swappiness", "10");
    assert_true(pair_boot(&pair));
    assert_proof("/proc/sys/vm/swappiness", "verified");
    assert_refuted(recipe_verify_contrast(&pair.recipes[1], &pair.machine, &pair.recipes[0],
                                          &pair.machine, &pair.err),
                   "same state");
}

static void test_an_installed_kernel_is_known_by_its_release(void **unused)
{
    PLAN(machine_milan, "^installed:6.1.0", "^installed:6.12.0");

    assert_true(pair_boot(&pair));
    assert_proof("kernel", "verified: 6.12.0, build id 00aa");
    assert_refuted(has_contrast(&pair, machine_milan), "build id 00aa");
    machine_set(&pair.machine, KEY_RELEASE, "6.1.0");
    assert_refuted(pair_boot(&pair), "runs 6.1.0");
}

static void test_an_image_is_known_by_its_version(void **unused)
{
    static const char version[] = "6.12.0 (me@box) #2 SMP Friday";
    static const char banner[] = "Linux version 6.12.0 (me@box) (gcc 12) #2 SMP Friday";
    SCOPED(mem_free) char *folder = test_scratch_dir();
    SCOPED(mem_free) char *word = text_format("^%s/image", folder);
    char image[0x400] = {[0x202] = 'H', 'd', 'r', 'S', [0x20f] = 1};
    struct error err;

    PLAN(machine_milan, "", word);
    memcpy(image + 0x300, version, sizeof version);
    for (int is_bzimage = 1; is_bzimage >= 0; is_bzimage--) {
        assert_ok(is_bzimage ? file_write(word + 1, image, sizeof image, 0600, &err)
                             : file_write(word + 1, banner, sizeof banner, 0600, &err));
        machine_set(&pair.machine, PATH_VERSION, banner);
        assert_true(pair_boot(&pair));
        assert_proof("kernel", "verified");
        machine_set(&pair.machine, PATH_VERSION,
                    "Linux version 6.12.0 (me@box) (gcc) #1 SMP Monday");
        assert_refuted(pair_boot(&pair), "#1 SMP Monday");
    }
    assert_ok(file_write(word + 1, "opaque", 6, 0600, &err));
    assert_true(pair_boot(&pair));
    assert_proof("kernel", "unverified");
}

/* As with KBUILD_BUILD_TIMESTAMP. Only a boot shows their build ids. */
static void test_two_builds_may_share_a_version(void **unused)
{
    static const char banner[] = "Linux version 6.12.0 (me@box) (gcc 12) #1 SMP Friday";
    SCOPED(mem_free) char *folder = test_scratch_dir();
    SCOPED(mem_free) char *n = text_format("^%s/n", folder);
    SCOPED(mem_free) char *y = text_format("^%s/y", folder);
    SCOPED(pair_release) struct pair pair = {machine_milan()};

    (void)unused;
    assert_true(file_write(n + 1, banner, sizeof banner, 0600, &pair.err) &&
                file_write(y + 1, banner, sizeof banner, 0600, &pair.err));
    machine_set(&pair.machine, PATH_VERSION, banner);
    assert_true(pair_plan(&pair, VIA_ALL, n, y));
}

static void test_an_environment_is_a_contrast(void **unused)
{
    PLAN(machine_milan, "", "ssbd=off %env=A=1");

    assert_true(has_contrast(&pair, machine_milan));
    strmap_release(&pair.goals[1].extras);
    assert_refuted(has_contrast(&pair, machine_milan), "same state");
}

static void test_an_environment_does_not_excuse_a_slip(void **unused)
{
    PLAN(machine_milan, "", "+nopit %env=A=1");

    machine_set(&pair.machine, KEY_LOG, "Unknown kernel command line parameters \"nopit\", will");
    assert_refuted(has_contrast(&pair, machine_milan), "Did you mean 'nopti'?");
}

static void test_an_initrd_or_modules_are_an_unverified_contrast(void **unused)
{
    static const char *const extras[] = {EXTRA_INITRD, EXTRA_MODULES};

    for (size_t i = 0; i < COUNT_OF(extras); i++) {
        SCOPED(mem_free) char *words = text_format("+nopti %%%s=/other", extras[i]);
        PLAN(machine_milan, "", words);

        assert_true(pair_boot(&pair));
        assert_proof(extras[i], "unverified");
        assert_true(has_contrast(&pair, machine_milan));
    }
}

static void test_one_build_cannot_have_two_configurations(void **unused)
{
    SCOPED(snapshot_release) struct snapshot first = machine_milan();
    PLAN(machine_milan, "^/n/bzImage", "^/y/bzImage");

    kconfig_store(&first, "CONFIG_A=y\n", "n/.config");
    kconfig_store(&pair.machine, "CONFIG_A=y\nCONFIG_SLAB_VIRTUAL=y\n", "y/.config");
    assert_refuted(recipe_verify_contrast(&pair.recipes[1], &pair.machine, &pair.recipes[0], &first,
                                          &pair.err),
                   "differ in CONFIG_SLAB_VIRTUAL");
    machine_set(&first, KEY_BUILD_ID, "00bb");
    assert_true(recipe_verify_contrast(&pair.recipes[1], &pair.machine, &pair.recipes[0], &first,
                                       &pair.err));
}

static void test_a_configuration_must_be_whole_and_of_this_kernel(void **unused)
{
    static const char *const texts[] = {
        "CONFIG_A=y\n", "# Linux/x86 6.1.9 Kernel Configuration\nCONFIG_INIT_ENV_ARG_LIMIT=32\n"};
    SCOPED(mem_free) char *folder = test_scratch_dir();
    SCOPED(mem_free) char *path = text_format("%s/config", folder);
    struct error err;
    PLAN(machine_milan, "", "?CONFIG_B=n");

    assert_ok(file_write(path, texts[0], strlen(texts[0]), 0600, &err));
    assert_false(snapshot_add_config(&pair.machine, path, &err));
    assert_contains(err.message, "not a whole configuration");
    assert_ok(file_write(path, texts[1], strlen(texts[1]), 0600, &err));
    assert_ok(snapshot_add_config(&pair.machine, path, &err));
    assert_refuted(pair_boot(&pair), "Linux 6.1.9, but the machine runs 6.12.0");
    machine_set(&pair.machine, KEY_RELEASE, "5.15.0");
    assert_refuted(pair_boot(&pair), "runs 5.15.0");
    machine_set(&pair.machine, KEY_RELEASE, "6.1.0-59-cloud");
    assert_true(pair_boot(&pair));
    assert_proof("CONFIG_B", "verified");
}

static void test_a_variant_keeps_its_kernel(void **unused)
{
    SCOPED(snapshot_release) struct snapshot first = machine_milan();
    PLAN(machine_milan, "", "");

    assert_true(recipe_verify_same_kernel(&first, &pair.machine, &pair.err));
    machine_set(&pair.machine, KEY_BUILD_ID, "00bb");
    assert_refuted(recipe_verify_same_kernel(&first, &pair.machine, &pair.err), "00aa to 00bb");
}

static void test_a_parameter_is_proved_by_its_own_mode(void **unused)
{
    static const char *const cases[][4] = {
        {"+tsa=vm", "tsa", "Mitigation: Clear CPU buffers", "Mitigation: Clear CPU buffers: VM"},
        {"+tsa=user", "tsa", "Mitigation: Clear CPU buffers",
         "Mitigation: Clear CPU buffers: user/kernel boundary"},
        {"+spec_rstack_overflow=ibpb-vmexit", "spec_rstack_overflow", "Mitigation: Safe RET",
         "Mitigation: IBPB on VMEXIT only"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        PLAN(machine_milan, "", cases[i][0]);

        machine_report(&pair.machine, cases[i][1], cases[i][2]);
        assert_refuted(pair_boot(&pair), cases[i][0] + 1);
        machine_report(&pair.machine, cases[i][1], cases[i][3]);
        assert_true(pair_boot(&pair));
    }
}

static void test_a_nosmt_suffix_needs_smt_off(void **unused)
{
    PLAN(machine_skylake, "", "+mds=full,nosmt");

    assert_true(pair_boot(&pair));
    assert_proof("mds", "unverified: SMT is not off");
    machine_set(&pair.machine, PATH_SMT_CONTROL, "off");
    assert_true(pair_boot(&pair));
    assert_proof("mds", "verified");
}

static void test_an_expectation_holds_in_the_measured_process(void **unused)
{
    PLAN(machine_milan, "", "?ssbd=off");

    assert_true(run_task(&pair, 1, "Speculation_Store_Bypass: thread vulnerable\n"));
    assert_refuted(run_task(&pair, 1, "Speculation_Store_Bypass: thread mitigated\n"),
                   "should be off");
}

static void test_a_knob_brings_the_one_that_it_zeroes(void **unused)
{
    PLAN(machine_milan, "", "@vm.dirty_ratio=5");

    assert_true(strlist_find(&pair.recipes[1].knob_paths, "/proc/sys/vm/dirty_bytes", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_process_switch_is_proved_in_the_process),
        cmocka_unit_test(test_the_variant_that_sets_nothing_is_proved_too),
        cmocka_unit_test(test_the_shared_prctl_proves_only_what_it_moves),
        cmocka_unit_test(test_an_inherited_filter_does_not_count),
        cmocka_unit_test(test_a_boot_switch_must_arrive_and_take_effect),
        cmocka_unit_test(test_an_attack_vector_that_was_turned_off_stays_off),
        cmocka_unit_test(test_losing_to_mitigations_off_is_explained),
        cmocka_unit_test(test_a_coupling_that_undoes_a_parameter_is_explained),
        cmocka_unit_test(test_a_mode_that_fell_back_is_a_contradiction),
        cmocka_unit_test(test_a_misspelt_parameter_is_caught_and_a_new_one_is_usable),
        cmocka_unit_test(test_a_parameter_with_nothing_to_switch_is_no_contrast),
        cmocka_unit_test(test_a_vendor_parameter_on_mainline_proves_nothing),
        cmocka_unit_test(test_what_has_no_read_back_is_unverified),
        cmocka_unit_test(test_a_knob_is_read_back),
        cmocka_unit_test(test_an_installed_kernel_is_known_by_its_release),
        cmocka_unit_test(test_an_image_is_known_by_its_version),
        cmocka_unit_test(test_two_builds_may_share_a_version),
        cmocka_unit_test(test_an_environment_is_a_contrast),
        cmocka_unit_test(test_an_environment_does_not_excuse_a_slip),
        cmocka_unit_test(test_an_initrd_or_modules_are_an_unverified_contrast),
        cmocka_unit_test(test_one_build_cannot_have_two_configurations),
        cmocka_unit_test(test_a_configuration_must_be_whole_and_of_this_kernel),
        cmocka_unit_test(test_a_variant_keeps_its_kernel),
        cmocka_unit_test(test_a_parameter_is_proved_by_its_own_mode),
        cmocka_unit_test(test_a_nosmt_suffix_needs_smt_off),
        cmocka_unit_test(test_an_expectation_holds_in_the_measured_process),
        cmocka_unit_test(test_a_knob_brings_the_one_that_it_zeroes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
