/* --fail-above, and what a report says about the state and the effort behind it. */
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/evidence.h"
#include "support/results.h"
#include "support/test.h"

#define MELTDOWN "/sys/devices/system/cpu/vulnerabilities/meltdown"
#define MDS "/sys/devices/system/cpu/vulnerabilities/mds"
#define L1TF "/sys/devices/system/cpu/vulnerabilities/l1tf"
#define X86          \
    "/proc/cpuinfo", \
        "processor\t: 0\nvendor_id\t: GenuineIntel\nmodel name\t: Some CPU\nflags\t\t: fpu\n"

static struct dataset planted(enum basis basis, double cost_pct)
{
    struct dataset data = {.paired = true};
    struct where where = {.basis = basis};

    if (basis == BASIS_INSTRUCTIONS)
        where.metric = (struct metric){"instructions", "", .primary = true};
    results_plant(&data, where, "off", 100, 0.2);
    results_plant(&data, where, "on", 100 + cost_pct, 0.2);
    return data;
}

static void assert_gate(const struct dataset *data, enum gate wanted, const char *reason)
{
    struct report_options options = {.has_fail_above = true, .fail_above_pct = 2};
    struct error err;

    for (size_t lenient = 0; lenient < 2; lenient++) {
        SCOPED(report_release) struct report *report = NULL;
        SCOPED(buf_release) struct buf why = {0};

        options.allow_undecided = lenient;
        assert_ok(report_build(data, &options, &report, &err));
        assert_int_equal(report_gate(report, &why),
                         lenient && wanted == GATE_UNDECIDED ? GATE_PASSED : wanted);
        assert_contains(buf_str(&why), reason);
        assert_contains(results_words(data, &options, "text"), buf_str(&why));
    }
}

static void the_interval_decides(void **state)
{
    SCOPED(dataset_release) struct dataset below = planted(BASIS_HARDWARE, 1.5);
    SCOPED(dataset_release) struct dataset across = planted(BASIS_HARDWARE, 1.98);
    SCOPED(dataset_release) struct dataset above = planted(BASIS_HARDWARE, 2.5);

    (void)state;
    assert_gate(&below, GATE_PASSED, "passes");
    assert_gate(&across, GATE_UNDECIDED, "includes the limit of 2%");
    assert_gate(&above, GATE_FAILED, "lies above the limit of 2%");
    assert_true(json_is_null(json_at(results_json(&above, NULL), "gate")));
    strmap_set(&above.facts, FACT_FAIL_ABOVE, "1");
    strmap_set(&above.facts, FACT_THRESHOLD, "5");
    assert_string_equal(json_text_at(results_json(&above, NULL), "gate/result"), "failed");
    assert_contains(results_words(&above, NULL, "text"),
                    "negligible, within 5% of off, though slightly slower");
}

static void emulation_neither_passes_nor_fails(void **state)
{
    SCOPED(dataset_release) struct dataset cheap = planted(BASIS_EMULATED, 0);
    SCOPED(dataset_release) struct dataset dear = planted(BASIS_EMULATED, 400);

    (void)state;
    assert_gate(&cheap, GATE_UNDECIDED, "emulation");
    assert_gate(&dear, GATE_UNDECIDED, "emulation");
}

static void an_unverified_state_never_passes(void **state)
{
    SCOPED(dataset_release) struct dataset data = planted(BASIS_HARDWARE, 0);

    (void)state;
    results_prove(&data, "off", "ssbd", "off", true);
    results_prove(&data, "on", "ssbd", "on", true);
    assert_gate(&data, GATE_PASSED, "passes");
    assert_contains(results_words(&data, NULL, "text"), "the-switch");
    assert_contains(results_words(&data, NULL, "text"), "the kernel's words");
    results_prove(&data, "on", "new_patch", "1", false);
    assert_gate(&data, GATE_UNDECIDED, "on is unverified");
    json_t *root = results_json(&data, NULL);
    assert_string_equal(json_text_at(root, "variants/0/verification"), "verified");
    assert_string_equal(json_text_at(root, "variants/1/verification"), "unverified");
}

static void too_little_never_passes(void **state)
{
    SCOPED(dataset_release) struct dataset data = {.paired = true};
    SCOPED(dataset_release) struct dataset gap = planted(BASIS_HARDWARE, 0);

    (void)state;
    dataset_variant(&data, "off");
    assert_gate(&data, GATE_UNDECIDED, "nothing was compared");
    RESULTS_ADD(&data, (struct where){0}, "off", 1, 1);
    assert_gate(&data, GATE_UNDECIDED, "nothing was compared");
    RESULTS_ADD(&data, (struct where){0}, "on", 1, 1);
    assert_gate(&data, GATE_UNDECIDED, "unreplicated");
    results_plant(&gap, (struct where){.params = "n=2"}, "off", 1, 0.1);
    assert_gate(&gap, GATE_UNDECIDED, "on has no result for command n=2");
}

static void the_end_of_the_run_is_told(void **state)
{
    SCOPED(dataset_release) struct dataset data = planted(BASIS_HARDWARE, 0);
    struct strmap *facts = &data.hosts.items[0].facts;

    (void)state;
    strmap_set(facts, HOST_FACT_TARGET, "qemu");
    strmap_set(facts, HOST_FACT_SLICEABLE, "yes");
    strmap_set(&data.facts, FACT_FILE, "my run.ktoll");
    strmap_set(&data.facts, FACT_PRECISION, "0.01");
    assert_gate(&data, GATE_UNDECIDED, "unfinished");
    assert_contains(results_words(&data, NULL, "text"), "ktoll resume 'my run.ktoll'");
    strmap_set(facts, HOST_FACT_STOP, "precision");
    assert_null(json_warning(results_json(&data, NULL), "noisy"));
    strmap_set(facts, HOST_FACT_STOP, "budget");
    json_t *root = results_json(&data, NULL);
    assert_contains(json_warning(root, "precision-missed"), "precision was missed");
    assert_contains(json_warning(root, "noisy"), "--slice 20ms");
    assert_contains(json_warning(root, "guest"), "host's own mitigations did not change");
}

static void a_count_decides_only_what_it_can_see(void **state)
{
    SCOPED(dataset_release) struct dataset cheap = planted(BASIS_INSTRUCTIONS, 0);
    SCOPED(dataset_release) struct dataset dear = planted(BASIS_INSTRUCTIONS, 15);

    (void)state;
    results_prove(&cheap, "on", "init_on_free", "on", true);
    results_prove(&dear, "on", "init_on_free", "on", true);
    assert_gate(&cheap, GATE_PASSED, "passes");
    assert_gate(&dear, GATE_FAILED, "lies above");
    assert_null(strstr(results_render(&dear, NULL, "text"), "time"));
    assert_null(strstr(results_render(&dear, NULL, "text"), "slower"));

    results_prove(&cheap, "on", "pti", "on", true);
    assert_gate(&cheap, GATE_UNDECIDED, "cannot see");
    json_t *root = results_json(&cheap, NULL);
    assert_string_equal(json_text_at(root, "comparisons/0/verdict"), "inconclusive");
    assert_string_equal(json_text_at(root, "comparisons/0/reason"), "unseen");
}

/* An emulated CPU has no SSBD, so the kernel reports the same state for both. */
static void a_count_is_blind_to_a_switch_that_the_kernel_ignored(void **state)
{
    static const char *const lines[] = {"ro spec_store_bypass_disable=on", "ro mitigations=off",
                                        "ro noibrs", "ro nopti"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        SCOPED(dataset_release) struct dataset data = planted(BASIS_INSTRUCTIONS, 0);

        results_snapshot(&data, "off", (const char *[]){X86, "/proc/cmdline", "ro", NULL});
        results_snapshot(&data, "on", (const char *[]){X86, "/proc/cmdline", lines[i], NULL});
        assert_gate(&data, GATE_UNDECIDED, "cannot see");
    }
}

/* The emulated CPU may need none of them, so only the configurations differ. */
static void a_count_is_blind_to_a_mitigation_that_is_built_in(void **state)
{
    static const char *const symbols[][2] = {
        {"RETPOLINE", "retpoline"}, {"MITIGATION_PAGE_TABLE_ISOLATION", "pti"},
        {"MITIGATION_MDS", "mds"},  {"RETHUNK", "v2"},
        {"CPU_MITIGATIONS", "v2"},  {"SLAB_FREELIST_HARDENED", NULL}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        SCOPED(dataset_release) struct dataset data = planted(BASIS_INSTRUCTIONS, 0);
        SCOPED(mem_free) char *config = text_format("\nX86_64=y\n%s=y", symbols[i][0]);

        results_snapshot(&data, "off",
                         (const char *[]){KEY_CONFIG_SOURCE, "a", KEY_CONFIG, "\nX86_64=y", NULL});
        results_snapshot(&data, "on",
                         (const char *[]){KEY_CONFIG_SOURCE, "b", KEY_CONFIG, config, NULL});
        if (!symbols[i][1]) {
            assert_gate(&data, GATE_PASSED, "passes");
            continue;
        }
        assert_gate(&data, GATE_UNDECIDED, "cannot see");
        assert_contains(json_warning(results_json(&data, NULL), "unseen"), symbols[i][1]);
    }
}

static void other_differences_and_unmeasured_mitigations_are_named(void **state)
{
    SCOPED(dataset_release) struct dataset data = planted(BASIS_HARDWARE, 5);

    (void)state;
    results_snapshot(&data, "off",
                     (const char *[]){X86, MELTDOWN, "Vulnerable", MDS, "Vulnerable", L1TF,
                                      "Mitigation: PTE Inversion; VMX: cache flushes", NULL});
    results_snapshot(&data, "on",
                     (const char *[]){X86, MELTDOWN, "Mitigation: PTI", MDS,
                                      "Mitigation: Clear CPU buffers", L1TF,
                                      "Mitigation: PTE Inversion; VMX: cache flushes", NULL});
    results_prove(&data, "off", "pti", "off", true);
    results_prove(&data, "on", "pti", "on", true);
    json_t *root = results_json(&data, NULL);
    assert_contains(json_warning(root, "state-differs"), "from off in mds,");
    assert_contains(results_words(&data, NULL, "text"), "not measured: l1tf.");
}

static void an_expected_symbol_names_its_mitigation(void **state)
{
    SCOPED(dataset_release) struct dataset data = planted(BASIS_HARDWARE, 5);

    (void)state;
    results_snapshot(&data, "off",
                     (const char *[]){X86, MELTDOWN, "Vulnerable", MDS, "Vulnerable", NULL});
    results_snapshot(&data, "on",
                     (const char *[]){X86, MELTDOWN, "Mitigation: PTI", MDS,
                                      "Mitigation: Clear CPU buffers", NULL});
    results_prove(&data, "on", "CONFIG_MITIGATION_PAGE_TABLE_ISOLATION", "y", true);
    assert_contains(json_warning(results_json(&data, NULL), "state-differs"), "in mds, which");
}

static void a_doubt_in_a_note_never_passes(void **state)
{
    static const struct {
        const char *code;
        enum gate with_a_clear_cost;
    } doubts[] = {
        {"host-failed", GATE_FAILED},
        {"target-missing", GATE_FAILED},
        {"unfinished-file", GATE_FAILED},
        {"aborted-run", GATE_FAILED},
        {"too-coarse", GATE_FAILED},
        {"too-short", GATE_FAILED},
        {"direction-assumed", GATE_UNDECIDED},
        {"baseline-assumed", GATE_UNDECIDED},
        {"unequal-work", GATE_UNDECIDED},
        {"outside-server", GATE_UNDECIDED},
        {"capped", GATE_UNDECIDED},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(doubts); i++) {
        SCOPED(dataset_release) struct dataset cheap = planted(BASIS_HARDWARE, 0);
        SCOPED(dataset_release) struct dataset dear = planted(BASIS_HARDWARE, 25);

        notes_add(&cheap.notes, "noise-load", "The machine was busy.");
        assert_gate(&cheap, GATE_PASSED, "passes");
        notes_add(&cheap.notes, doubts[i].code, "The cause.");
        notes_add(&dear.notes, doubts[i].code, "The cause.");
        assert_gate(&cheap, GATE_UNDECIDED, doubts[i].code);
        assert_contains(results_words(&cheap, NULL, "text"), "! The cause.");
        assert_gate(&dear, doubts[i].with_a_clear_cost, "The gate");
    }
}

static void a_fixed_rate_leaves_latency_to_decide(void **state)
{
    SCOPED(dataset_release) struct dataset data = planted(BASIS_IMPORTED, 0);

    (void)state;
    notes_add(&data.notes, "fixed-rate", "The rate was held fixed.");
    assert_gate(&data, GATE_UNDECIDED, "capped");
    mem_free(&data.series.items[0].metric.name);
    data.series.items[0].metric.name = text_copy("latency_mean");
    assert_gate(&data, GATE_PASSED, "passes");
    data.series.items[0].metric.better = BETTER_HIGHER;
    assert_gate(&data, GATE_UNDECIDED, "capped");
}

static struct dataset three_cases(double last_cost_pct)
{
    static const char *const params[] = {"n=1", "n=2", "n=3"};
    struct dataset data = {.paired = true};

    for (size_t i = 0; i < COUNT_OF(params); i++) {
        results_plant(&data, (struct where){.params = params[i]}, "off", 100, 0.2);
        results_plant(&data, (struct where){.params = params[i]}, "on",
                      100 + (i == 2 ? last_cost_pct : 0), 0.2);
    }
    return data;
}

static void a_note_about_one_case_leaves_the_others_their_say(void **state)
{
    SCOPED(dataset_release) struct dataset data = three_cases(25);

    (void)state;
    notes_add_for_case(&data.notes, 0, NOTE_UNEQUAL_WORK, "It differs.");
    assert_gate(&data, GATE_FAILED, "n=3 costs");
    notes_add_for_case(&data.notes, 2, NOTE_UNEQUAL_WORK, "It differs.");
    assert_gate(&data, GATE_UNDECIDED, "unequal work");
    assert_string_equal(json_warning(results_json(&data, NULL), NOTE_UNEQUAL_WORK),
                        "It differs. This concerns command n=1; command n=3.");
    notes_add_for_case(&data.notes, 1, NOTE_UNEQUAL_WORK, "It differs.");
    json_t *root = results_json(&data, NULL);
    assert_int_equal(json_array_size(json_at(root, "warnings")), 1);
    assert_string_equal(json_warning(root, NOTE_UNEQUAL_WORK), "It differs.");
}

static void a_case_or_variant_without_any_result_never_passes(void **state)
{
    SCOPED(dataset_release) struct dataset cases = three_cases(0);
    SCOPED(dataset_release) struct dataset variants = three_cases(0);

    (void)state;
    assert_gate(&cases, GATE_PASSED, "passes");
    dataset_case(&cases, 0, "kbuild", "", &(struct strmap){0});
    assert_gate(&cases, GATE_UNDECIDED, "no result for kbuild");
    dataset_variant(&variants, "lost");
    assert_gate(&variants, GATE_UNDECIDED, "lost has no result");
}

static void drift_is_told_where_it_is_clear_and_large(void **state)
{
    static const struct {
        double rounds[6];
        const char *told;
    } runs[] = {
        {{10, 12, 14, 16, 18, 20}, "+100% for command"},
        {{20, 18, 16, 14, 12, 10}, "-50% for command"},
        {{41, 91, 140, 195, 155, 188}, "% for command"},
        {{100, 101, 102, 103, 104, 105}, NULL},
        {{10, 19, 11, 20, 12, 21}, NULL},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        SCOPED(dataset_release) struct dataset data = {.paired = true};

        results_add(&data, (struct where){0}, "off", runs[i].rounds, 6);
        results_add(&data, (struct where){0}, "on", runs[i].rounds, 6);
        const char *warning = json_warning(results_json(&data, NULL), "drift");
        if (runs[i].told)
            assert_contains(warning, runs[i].told);
        else
            assert_null(warning);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_decides),
        cmocka_unit_test(emulation_neither_passes_nor_fails),
        cmocka_unit_test(an_unverified_state_never_passes),
        cmocka_unit_test(too_little_never_passes),
        cmocka_unit_test(a_doubt_in_a_note_never_passes),
        cmocka_unit_test(a_fixed_rate_leaves_latency_to_decide),
        cmocka_unit_test(a_note_about_one_case_leaves_the_others_their_say),
        cmocka_unit_test(a_case_or_variant_without_any_result_never_passes),
        cmocka_unit_test(drift_is_told_where_it_is_clear_and_large),
        cmocka_unit_test(the_end_of_the_run_is_told),
        cmocka_unit_test(a_count_decides_only_what_it_can_see),
        cmocka_unit_test(a_count_is_blind_to_a_switch_that_the_kernel_ignored),
        cmocka_unit_test(a_count_is_blind_to_a_mitigation_that_is_built_in),
        cmocka_unit_test(other_differences_and_unmeasured_mitigations_are_named),
        cmocka_unit_test(an_expected_symbol_names_its_mitigation),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
