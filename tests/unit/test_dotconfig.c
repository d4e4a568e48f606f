#include "kernel/dotconfig.h"
#include "support/test.h"

static const char text[] = "CONFIG_A_B=m\r\n"
                           "# CONFIG_A is not set\n"
                           "# CONFIG_C=y\n"
                           "#\n"
                           "CONFIG_=y\n"
                           "CONFIG_D\n"
                           "  CONFIG_LINE=\"a=b c\" \t\r"
                           "CONFIG_EMPTY= \n"
                           "CONFIG_E=n\n"
                           "CONFIG_LAST=y";

static void test_only_assignments_and_unset_lines_are_entries(void **unused)
{
    SCOPED(buf_release) struct buf seen = {0};
    const char *at = text;

    (void)unused;
    for (struct dotconfig_entry entry; dotconfig_next(&at, &entry);)
        buf_printf(&seen, "%.*s:%.*s|", (int)entry.symbol_size, entry.symbol, (int)entry.value_size,
                   entry.value);
    assert_string_equal(buf_str(&seen), "CONFIG_A_B:m|CONFIG_A:n|CONFIG_LINE:\"a=b c\"|"
                                        "CONFIG_EMPTY:|CONFIG_E:n|CONFIG_LAST:y|");
}

static void test_a_symbol_is_matched_whole(void **unused)
{
    (void)unused;
    assert_int_equal(dotconfig_option(text, "CONFIG_A"), 'n');
    assert_int_equal(dotconfig_option(text, "CONFIG_A_B"), 'm');
    assert_int_equal(dotconfig_option(text, "CONFIG_C"), 'n');
    assert_int_equal(dotconfig_option(text, "CONFIG_LAST"), 'y');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_assignments_and_unset_lines_are_entries),
        cmocka_unit_test(test_a_symbol_is_matched_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
