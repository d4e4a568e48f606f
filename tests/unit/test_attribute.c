/* `ktoll attribute`: what it plans on made-up machines, and what its report says. */
#include "analysis/attribution_design.h"
#include "base/text.h"
#include "rounds/attribute_plan.h"
#include "support/recipes.h"
#include "support/results.h"
#include "support/test.h"

/* The parts for `toggles` (NULL: the default), with `fixed` set for all variants. */
static void check_parts(struct snapshot machine, unsigned offered, const char *toggles,
                        const char *fixed, const char *wanted)
{
    SCOPED(survey_release) struct survey survey = {.found = machine, .offered.via = offered};
    const struct attribute_ground ground = {&survey, 1, VIA_ANY};
    SCOPED(strlist_release) struct strlist named = {0}, held = {0}, parts = {0};
    SCOPED(notes_release) struct notes notes = {0};
    SCOPED(buf_release) struct buf list = {0};
    struct error err;

    strlist_split(&held, fixed, ",");
    if (toggles) {
        strlist_split(&named, toggles, ",");
        assert_ok(attribute_named_parts(&named, &parts, &err));
    } else {
        attribute_default_parts(&ground, &held, &parts, &notes);
    }
    attribute_group_parts(&ground, &held, &parts, &notes);
    strlist_join(&list, &parts, ",");
    assert_string_equal(buf_str(&list), wanted);
}

static struct snapshot zen2(void)
{
    struct snapshot machine = machine_milan();

    machine_report(&machine, "retbleed", "Mitigation: untrained return thunk; SMT disabled");
    machine_report(&machine, "spec_rstack_overflow", "Mitigation: Safe RET");
    return machine;
}

static void the_default_is_what_is_in_use_and_allowed(void **state)
{
    (void)state;
    check_parts(machine_milan(), VIA_PROCESS, NULL, "", "ibpb,ssbd,seccomp");
    check_parts(machine_milan(), VIA_PROCESS, NULL, "ssbd", "ibpb,seccomp");
    /* pti could be forced there, and init_on_free turned on, but neither is in use. */
    check_parts(machine_milan(), VIA_ALL, NULL, "", "v2+ibpb,ssbd,seccomp");
    check_parts(machine_skylake(), VIA_ALL, NULL, "",
                "pti,v2+ibpb,ssbd,mds+mmio,seccomp,init_on_alloc");
}

static void coupled_mitigations_form_one_part(void **state)
{
    (void)state;
    check_parts(machine_skylake(), VIA_ALL, "meltdown,mds,mmio", "", "pti,mds+mmio");
    check_parts(machine_skylake(), VIA_ALL, "ibpb,pti,ibrs", "", "ibpb+ibrs,pti");
    check_parts(machine_skylake(), VIA_ALL, "pti+ssbd,ibpb", "", "pti+ssbd,ibpb");
    /* retbleed would keep the return thunk, and srso would seem free. */
    check_parts(zen2(), VIA_ALL, "srso,ssbd", "", "srso+retbleed,ssbd");
    check_parts(zen2(), VIA_ALL, "srso,ssbd", "retbleed", "srso,ssbd");
    /* Vectors overlap, which is an interaction; but one would undo the switch of its mitigation. */
    check_parts(machine_skylake(), VIA_ALL, "user_kernel,guest_host,ssbd", "",
                "user_kernel,guest_host,ssbd");
    check_parts(machine_skylake(), VIA_ALL, "user_kernel,pti", "", "user_kernel+pti");
}

static void check_variants(const char *parts, const char *wanted)
{
    SCOPED(design_release) struct attribution_design design = {0};
    SCOPED(buf_release) struct buf names = {0};
    struct error err;

    assert_ok(design_parse(parts, &design, &err));
    strlist_join(&names, &design.variants, " ");
    assert_string_equal(buf_str(&names), wanted);
}

static void no_state_is_measured_twice(void **state)
{
    (void)state;
    check_variants("pti", "all-off all-on");
    check_variants("pti,mds+taa", "all-off all-on only-pti only-mds+taa");
    check_variants("a,b,c", "all-off all-on only-a only-b only-c without-a without-b without-c");
    check_variants("v2+ibpb+bhi+retbleed+srso+its,pti", "all-off all-on only-v2-group only-pti");
}

static void only_a_variant_as_observed_may_differ_from_its_settings(void **state)
{
    SCOPED(pair_release) struct pair pair = {machine_skylake()};

    (void)state;
    assert_true(pair_plan(&pair, VIA_ALL, "pti=on", "pti=off"));
    assert_false(pair_boot(&pair));
    pair.goals[1].as_observed = true;
    assert_true(pair_boot(&pair));
    assert_string_equal(pair.proofs.items[0].subject, "pti");
    assert_string_equal(pair.proofs.items[0].wanted, "on");
}

enum { PTI = 1, TSA = 2, SRSO = 4, SSBD = 8 };

/* pti costs 10%, srso 3% and ssbd 1%; tsa keeps pti on and pti keeps tsa on, at no cost of its
 * own. */
static void plant_hidden_coupling(struct dataset *data, const char *parts, enum basis basis)
{
    SCOPED(design_release) struct attribution_design design = {0};
    struct error err;

    data->paired = true;
    strmap_set(&data->facts, FACT_ATTRIBUTE, parts);
    assert_ok(design_parse(parts, &design, &err));
    for (size_t v = 0; v < design.variants.count; v++) {
        const uint64_t asked = design.asked.items[v];
        const uint64_t on = asked & (PTI | TSA) ? asked | PTI | TSA : asked;

        results_plant(data, (struct where){.basis = basis}, design.variants.items[v],
                      100 + (on & PTI ? 10 : 0) + (on & SRSO ? 3 : 0) + (on & SSBD ? 1 : 0), 0.1);
        for (size_t i = 0; i < design.ids.count; i++)
            results_prove(data, design.variants.items[v], design.ids.items[i],
                          on >> i & 1 ? "on" : "off", true);
    }
}

static void a_switch_that_was_kept_on_shows_no_false_zero(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};

    (void)state;
    plant_hidden_coupling(&data, "pti,tsa,srso", BASIS_HARDWARE);
    json_t *root = results_json(&data, NULL);

    assert_int_equal(json_array_size(json_at(root, "attributions/0/parts")), 2);
    assert_string_equal(json_text_at(root, "attributions/0/parts/0/id"), "pti+tsa");
    assert_near(json_number_at(root, "attributions/0/total_pct"), 13, 1e-6);
    assert_near(json_number_at(root, "attributions/0/parts/0/alone_pct"), 10, 1e-6);
    assert_near(json_number_at(root, "attributions/0/parts/0/removed_pct"), 10, 1e-6);
    assert_near(json_number_at(root, "attributions/0/parts/1/removed_pct"), 3, 1e-6);
    assert_near(json_number_at(root, "attributions/0/interaction_pct"), 0, 1e-6);
    assert_contains(json_warning(root, "coupled"), "pti+tsa get one share");
}

static void a_figure_that_nothing_measured_is_left_out(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};

    (void)state;
    plant_hidden_coupling(&data, "pti,tsa,srso,ssbd", BASIS_HARDWARE);
    json_t *root = results_json(&data, NULL);

    assert_true(json_is_null(json_at(root, "attributions/0/parts/0/removed_pct")));
    assert_contains(json_warning(root, "no-share"), "No variant had pti+tsa removed");
    assert_contains(results_words(&data, NULL, "text"), "removed - not measured");
}

static void every_format_has_the_shares_and_what_they_give_up(void **state)
{
    static const char *const formats[] = {"text", "lkml", "markdown", "html"};
    SCOPED(dataset_release) struct dataset data = {0};
    static const char *const with[] = {"/sys/devices/system/cpu/vulnerabilities/mds",
                                       "Mitigation: Clear CPU buffers", NULL};
    static const char *const without[] = {"/sys/devices/system/cpu/vulnerabilities/mds",
                                          "Vulnerable", NULL};

    (void)state;
    plant_hidden_coupling(&data, "pti,tsa,srso", BASIS_HARDWARE);
    results_snapshot(&data, "all-on", with);
    results_snapshot(&data, "without-srso", without);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *words = results_words(&data, NULL, formats[i]);

        assert_contains(words, "Which mitigation costs what");
        assert_contains(words, "The saving on pti+tsa gives up protection against pti: Meltdown");
        assert_contains(words, "Switch: the-switch.");
    }
    assert_string_equal(
        json_text_at(results_json(&data, NULL), "attributions/0/parts/1/gives_up/1"), "mds");
    assert_contains(results_words(&data, NULL, "text"), "#################### pti+tsa alone");
    assert_contains(results_words(&data, NULL, "html"), "Shares of the cost");
}

static void a_count_of_instructions_says_what_it_misses(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};

    (void)state;
    plant_hidden_coupling(&data, "pti,tsa,srso", BASIS_INSTRUCTIONS);
    assert_true(json_is_true(json_at(results_json(&data, NULL), "attributions/0/parts/0/unseen")));
    assert_contains(results_words(&data, NULL, "text"), "instructions misses much of its cost");
}

static void a_damaged_list_of_parts_gives_no_shares(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};

    (void)state;
    plant_hidden_coupling(&data, "pti,tsa,srso", BASIS_HARDWARE);
    strmap_set(&data.facts, FACT_ATTRIBUTE, "pti,pti");
    assert_contains(json_warning(results_json(&data, NULL), "no-share"), "named twice");
    strmap_set(&data.facts, FACT_ATTRIBUTE, "pti,other");
    assert_int_equal(json_array_size(json_at(results_json(&data, NULL), "attributions")), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_is_what_is_in_use_and_allowed),
        cmocka_unit_test(coupled_mitigations_form_one_part),
        cmocka_unit_test(no_state_is_measured_twice),
        cmocka_unit_test(only_a_variant_as_observed_may_differ_from_its_settings),
        cmocka_unit_test(a_switch_that_was_kept_on_shows_no_false_zero),
        cmocka_unit_test(a_figure_that_nothing_measured_is_left_out),
        cmocka_unit_test(every_format_has_the_shares_and_what_they_give_up),
        cmocka_unit_test(a_count_of_instructions_says_what_it_misses),
        cmocka_unit_test(a_damaged_list_of_parts_gives_no_shares),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
