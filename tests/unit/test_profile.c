/* From addresses to functions, and from functions to those that differ. */
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/profile.h"
#include "base/random.h"
#include "base/text.h"
#include "kernel/symbols.h"
#include "support/results.h"

static void addresses_find_their_functions(void **state)
{
    SCOPED(symbols_release) struct symbols symbols;

    (void)state;
    symbols_parse(
        text_copy("0000000000000000 A fixed_percpu_data\n"
                  "ffffffff81000000 T _stext\n"
                  "ffffffff81000000 T startup_64\n"
                  "ffffffff81000100 t kfree.isra.0\n"
                  "ffffffff81000200 t kfree.cold\n"
                  "ffffffff81000300 T _etext\n"
                  "ffffffffc0100000 t bpf_prog_1_sd_devices\t[bpf]\n"
                  "ffffffffc0001000 t ovl_open\t[overlay]\n"
                  "ffffffffc0000000 t ovl_first\t[overlay]\n"
                  "ffffffffc0200000 t late_open\t[late]\n"),
        "late 4096 0 - Live 0xffffffffc0200000\n"
        "overlay 8192 1 - Live 0xffffffffc0000000\nsplit 12288 0 - Live 0xffffffffbfffe800\n",
        &symbols);
    assert_string_equal(symbols_function_at(&symbols, 0x401000), FUNCTION_USER);
    assert_string_equal(symbols_function_at(&symbols, 0xffffffff81000000), "startup_64");
    assert_string_equal(symbols_function_at(&symbols, 0xffffffff810001ff), "kfree");
    assert_string_equal(symbols_function_at(&symbols, 0xffffffff81000200), "kfree");
    assert_string_equal(symbols_function_at(&symbols, 0xffffffff81000301), FUNCTION_UNKNOWN);
    assert_string_equal(symbols_function_at(&symbols, 0xffffffffc0001fff), "ovl_open");
    assert_string_equal(symbols_function_at(&symbols, 0xffffffffc0002000), FUNCTION_UNKNOWN);
    assert_string_equal(symbols_function_at(&symbols, 0xffffffffc0100400), FUNCTION_BPF);
    assert_string_equal(symbols_function_at(&symbols, 0xffffffffc0200fff), "late_open");
    assert_string_equal(symbols_function_at(&symbols, 0xffffffffc0201000), FUNCTION_UNKNOWN);
}

static void hidden_addresses_give_no_symbols(void **state)
{
    SCOPED(symbols_release) struct symbols symbols;

    (void)state;
    symbols_parse(text_copy("0000000000000000 T kfree\n"), "m 8192 1 - Live 0x0\n", &symbols);
    assert_int_equal(symbols.count, 0);
}

enum { FUNCTIONS = 200, REPLICATES = 6, SLOWER = 7, FASTER = 9 };

/* Each function costs about 100, give or take `noise`. */
static void make_profile(uint64_t seed, double noise, double planted, struct dataset *data)
{
    struct random random = random_stream(seed, 0);

    strlist_add_all(&data->variants, "a", "b", NULL);
    for (uint32_t f = 0; f < FUNCTIONS; f++) {
        *VEC_ADD(&data->functions) =
            (struct data_function){0, f ? text_format("f%u", f) : text_copy(FUNCTION_USER)};
        for (uint32_t i = 0; i < 2 * REPLICATES; i++) {
            const double extra = f == SLOWER ? planted : f == FASTER ? -2 * planted : 0;
            double wobble = -2;

            for (int draw = 0; draw < 4; draw++)
                wobble += random_fraction(&random);
            *VEC_ADD(&data->function_samples) =
                (struct function_sample){100 + noise * wobble + i % 2 * extra, f, i % 2, i / 2};
        }
    }
}

static size_t count_named(uint64_t seed, double noise, double planted)
{
    SCOPED(dataset_release) struct dataset data = {0};
    SCOPED(profiles_release) struct profiles profiles = {0};

    make_profile(seed, noise, planted, &data);
    profiles_build(&data, 0, &profiles);
    assert_int_equal(profiles.count, 1);
    return profiles.items[0].functions.count;
}

static void twins_seldom_name_a_function(void **state)
{
    size_t alarms = 0;

    (void)state;
    for (uint64_t seed = 0; seed < 500; seed++)
        alarms += count_named(seed, 30, 0) > 0;
    assert_in_range(alarms, 0, 40);
    assert_int_equal(count_named(0, 0, 0.5), 0);
}

static void differences_are_sorted_by_size_and_add_up(void **state)
{
    SCOPED(dataset_release) struct dataset data = {0};
    SCOPED(profiles_release) struct profiles profiles = {0};

    (void)state;
    make_profile(1, 0.1, 20, &data);
    /* A half-round that only the baseline was sampled in. */
    *VEC_ADD(&data.function_samples) = (struct function_sample){1e6, 0, 0, REPLICATES};
    profiles_build(&data, 0, &profiles);
    const struct profile *profile = profiles.items;
    assert_int_equal(profile->replicates, REPLICATES);
    assert_int_equal(profile->functions.count, 2);
    assert_string_equal(profile->functions.items[0].name, "f9");
    assert_near(profile->functions.items[0].difference.value, -40, 0.2);
    assert_near(profile->functions.items[1].variant, 120, 0.2);
    assert_near(profile->kernel.difference.value, -20, 2);
    assert_near(profile->user.baseline, 100, 0.2);
}

static void a_small_clear_change_keeps_its_sign(void **state)
{
    static const char *const formats[] = {"text", "lkml", "markdown", "html"};
    SCOPED(dataset_release) struct dataset data = {0};
    const struct where counted = {.basis = BASIS_INSTRUCTIONS};

    (void)state;
    results_plant(&data, counted, "a", 1e4, 1);
    results_plant(&data, counted, "b", 2e4, 1);
    *VEC_ADD(&data.functions) = (struct data_function){0, text_copy("large")};
    *VEC_ADD(&data.functions) = (struct data_function){0, text_copy(FUNCTION_USER)};
    for (uint32_t i = 0; i < 2 * REPLICATES; i++) {
        *VEC_ADD(&data.function_samples) =
            (struct function_sample){100 + i % 2 * 5000, 0, i % 2, i / 2};
        *VEC_ADD(&data.function_samples) =
            (struct function_sample){100 + i % 2 * 0.25, 1, i % 2, i / 2};
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *words = results_words(&data, NULL, formats[i]);

        assert_non_null(strstr(words, "+5000 to +5000"));
        assert_non_null(strstr(words, "+0.3 to +0.3"));
        assert_null(strstr(words, "0 to 0"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_find_their_functions),
        cmocka_unit_test(hidden_addresses_give_no_symbols),
        cmocka_unit_test(twins_seldom_name_a_function),
        cmocka_unit_test(differences_are_sorted_by_size_and_add_up),
        cmocka_unit_test(a_small_clear_change_keeps_its_sign),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
