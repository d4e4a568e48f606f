/* Whatever moved between two variants or hosts is named in the report. */
#include "base/text.h"
#include "mitigation/snapshot/evidence.h"
#include "support/results.h"
#include "support/test.h"

#define FILE_OF(name) (VULNERABILITY_DIR "/" name)
#define LOG_OF(vectors) ("Linux version 7.3.0\nmitigations: Enabled attack vectors: " vectors)
#define SNAPSHOT(data, variant, ...) \
    results_snapshot(data, variant, (const char *const[]){KEY_ARCH, "x86_64", __VA_ARGS__, NULL})

static void plant_pair(struct dataset *data, const char *host)
{
    results_plant(data, (struct where){.host = host}, "off", 1.0, 1);
    results_plant(data, (struct where){.host = host}, "on", 1.1, 1);
}

static void test_a_row_that_shares_the_parameter_is_named(void **unused)
{
    SCOPED(dataset_release) struct dataset data = {0};

    (void)unused;
    plant_pair(&data, NULL);
    SNAPSHOT(&data, "off", FILE_OF("spectre_v2"),
             "Mitigation: IBRS; IBPB: disabled; STIBP: disabled");
    SNAPSHOT(&data, "on", FILE_OF("spectre_v2"),
             "Mitigation: IBRS; IBPB: always-on; STIBP: forced");
    results_prove(&data, "off", "stibp", "off", true);
    results_prove(&data, "on", "stibp", "on", true);
    assert_contains(json_warning(results_json(&data, NULL), "state-differs"), "off in ibpb, which");
}

static void test_a_thunk_that_another_displaces_is_named(void **unused)
{
    SCOPED(dataset_release) struct dataset data = {0};

    (void)unused;
    plant_pair(&data, NULL);
    SNAPSHOT(&data, "off", FILE_OF("spec_rstack_overflow"), "Mitigation: Safe RET",
             FILE_OF("indirect_target_selection"), "Not affected");
    SNAPSHOT(&data, "on", FILE_OF("spec_rstack_overflow"), "Mitigation: Safe RET",
             FILE_OF("indirect_target_selection"), "Mitigation: Aligned branch/return thunks");
    results_prove(&data, "on", "its", "on", true);
    assert_contains(json_warning(results_json(&data, NULL), "state-differs"), "off in srso, which");
}

static void test_a_vector_lists_what_it_switched(void **unused)
{
    SCOPED(dataset_release) struct dataset data = {0};

    (void)unused;
    plant_pair(&data, NULL);
    SNAPSHOT(&data, "off", KEY_LOG, LOG_OF("user_user, SMT mitigations: auto"), FILE_OF("meltdown"),
             "Vulnerable", FILE_OF("mds"), "Mitigation: Clear CPU buffers", FILE_OF("srbds"),
             "Vulnerable");
    SNAPSHOT(&data, "on", KEY_LOG, LOG_OF("user_kernel, user_user, SMT mitigations: auto"),
             FILE_OF("meltdown"), "Mitigation: PTI", FILE_OF("mds"),
             "Mitigation: Clear CPU buffers", FILE_OF("srbds"), "Mitigation: Microcode");
    results_prove(&data, "on", "user_kernel", "on", true);
    results_prove(&data, "on", "srbds", "on", true);

    json_t *report = results_json(&data, NULL);
    assert_string_equal(json_text_at(report, "variants/1/vectors/0/ids/0"), "user_kernel");
    assert_string_equal(json_text_at(report, "variants/1/vectors/0/switched/pti"), "on (PTI)");
    /* mds did not move, and srbds moved by a setting of its own. */
    assert_int_equal(json_object_size(json_at(report, "variants/1/vectors/0/switched")), 1);
    assert_null(json_warning(report, "state-differs"));
    assert_contains(results_words(&data, NULL, "markdown"), "| off and on | pti on (PTI) |");
}

static const struct {
    const char *path, *one, *other, *label;
} costs[] = {
    {PATH_CPUINFO, "flags: pti pcid", "flags: pti", "CPU flag pcid"},
    {PATH_CPUINFO, "flags: pcid invpcid", "flags: pcid", "CPU flag invpcid"},
    {PATH_CPUINFO, "flags: ibrs", "flags: ibrs ibrs_enhanced", "CPU flag ibrs_enhanced"},
    {PATH_CPUINFO, "microcode: 0xde", "microcode: 0xf0", "Microcode"},
    {PATH_SMT_ACTIVE, "1", "0", "SMT"},
    {PATH_PREEMPT, "none (voluntary) full", "none voluntary (full)", "Preemption"},
    {KEY_LOG, "Dynamic Preempt: none", "Dynamic Preempt: lazy", "Preemption"},
    {KEY_CONFIG, "\nHZ=250", "\nHZ=1000", "Tick rate"},
    {PATH_HUGE_PAGES, "[always] madvise never", "always madvise [never]", "Huge pages"},
    {PATH_CLOCK_SOURCE, "tsc", "hpet", "Clock source"},
};

static void test_a_cost_that_differs_between_variants_is_named(void **unused)
{
    (void)unused;
    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        SCOPED(dataset_release) struct dataset data = {0};

        plant_pair(&data, NULL);
        SNAPSHOT(&data, "off", KEY_CONFIG_SOURCE, "config", costs[i].path, costs[i].one);
        SNAPSHOT(&data, "on", KEY_CONFIG_SOURCE, "config", costs[i].path, costs[i].other);
        assert_contains(json_warning(results_json(&data, NULL), "state-differs"), costs[i].label);
    }
}

static void put_on_host(struct dataset *data, uint32_t host, const char *path, const char *text)
{
    SCOPED(snapshot_release) struct snapshot snapshot = {0};
    SCOPED(buf_release) struct buf encoded = {0};

    strmap_set(&snapshot.files, KEY_CONFIG_SOURCE, "config");
    strmap_set(&snapshot.files, path, text);
    snapshot_encode(&snapshot, &encoded);
    for (uint32_t variant = 0; variant < data->variants.count; variant++)
        text_assign(&dataset_state(data, host, variant)->snapshot, buf_str(&encoded));
}

static void test_a_cost_that_differs_between_hosts_is_named(void **unused)
{
    (void)unused;
    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        SCOPED(dataset_release) struct dataset data = {0};

        plant_pair(&data, "a");
        plant_pair(&data, "b");
        put_on_host(&data, 0, costs[i].path, costs[i].one);
        put_on_host(&data, 1, costs[i].path, costs[i].one);
        assert_null(json_warning(results_json(&data, NULL), "hosts-differ"));
        put_on_host(&data, 1, costs[i].path, costs[i].other);
        assert_contains(json_warning(results_json(&data, NULL), "hosts-differ"), costs[i].label);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_row_that_shares_the_parameter_is_named),
        cmocka_unit_test(test_a_thunk_that_another_displaces_is_named),
        cmocka_unit_test(test_a_vector_lists_what_it_switched),
        cmocka_unit_test(test_a_cost_that_differs_between_variants_is_named),
        cmocka_unit_test(test_a_cost_that_differs_between_hosts_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
