#include "support/test.h"

#include "base/child.h"
#include "base/text.h"
#include "workload/placeholders.h"

static void other_braces_stay(void **state)
{
    SCOPED(strmap_release) struct strmap values = {0};

    (void)state;
    strmap_set(&values, "n", "{m}");
    strmap_set(&values, "m", "2");
    SCOPED(mem_free)
    char *word = placeholders_in_word("{n}{m} {} {nn} ${m} {print $1} {m", &values);
    assert_string_equal(word, "{m}2 {} {nn} ${m} {print $1} {m");
}

static char *shell_prints(const char *line, const char *value)
{
    SCOPED(strmap_release) struct strmap values = {0};
    SCOPED(strlist_release) struct strlist command = {0};
    SCOPED(strlist_release) struct strlist argv = {0};
    struct buf output = {0};
    struct error err;
    int status;

    strmap_set(&values, "v", value);
    strlist_add_all(&command, "env", "sh", "-ec", line, NULL);
    placeholders_in_command(&command, &values, &argv);
    assert_ok(child_capture(&argv, 60, &output, &status, &err));
    assert_int_equal(status, 0);
    return buf_take(&output);
}

static void a_value_stays_text_wherever_it_stands_in_a_shell_line(void **state)
{
    static const char *const lines[] = {
        "printf %s {v}",
        "printf %s \"{v}\"",
        "printf %s '{v}'",
        "printf %s \"$(printf %s {v})\"",
        ": \\\" \"'\"; printf %s {v}",
        "printf %s \"$(printf %s \"{v}\")\"",
        "(printf %s '{v}')",
        "# don't\nprintf %s {v} # {v} isn't \"open",
        ": a#'b' $# ${#HOME} \\#'c' $((1 << 2)); printf %s {v}",
        "x=$(# it's\nprintf %s {v}); printf %s \"$x\"",
        "x=`printf %s {v}`; printf %s \"$x\"",
        "printf %s \"$(case a in a) printf %s {v};; esac)\"",
        ": <<A <<-'B'\nit's\nA\n\t\"\n\tB\nprintf %s {v}",
        "x=$(cat <<END\n{v}\nEND\n); printf %s \"$x\"",
        "x=$(cat <<END\n$(printf %s {v})\nEND\n); printf %s \"$x\"",
        "x=$(cat <<'END'\n{v}\nEND\n); printf %s \"$x\"",
    };
    static const char *const values[] = {"plain", "a  b",  "it's \"x\"",    "$HOME; echo no", "*",
                                         "",      "a\\b)", "`echo no`\\\\", "two\nlines"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        for (size_t j = 0; j < COUNT_OF(values); j++) {
            SCOPED(mem_free) char *printed = shell_prints(lines[i], values[j]);

            assert_string_equal(printed, values[j]);
        }
    }
}

static void a_number_works_in_arithmetic(void **state)
{
    SCOPED(mem_free) char *printed = shell_prints("printf %s \"$(({v} * 2))\"", "21");

    (void)state;
    assert_string_equal(printed, "42");
}

static void bash_takes_options_and_escapes(void **state)
{
    SCOPED(strmap_release) struct strmap values = {0};
    SCOPED(strlist_release) struct strlist command = {0}, argv = {0};

    (void)state;
    strmap_set(&values, "v", "a b");
    strlist_add_all(&command, "bash", "-eo", "pipefail", "-c", ": $'\\'' <<<{v}", "{v}", NULL);
    placeholders_in_command(&command, &values, &argv);
    assert_string_equal(argv.items[4], ": $'\\'' <<<'a b'");
    assert_string_equal(argv.items[5], "a b");
}

static void only_what_is_replaced_counts_as_a_use(void **state)
{
    (void)state;
    assert_true(placeholder_is_in_shell_line("echo '# {n}'", "n"));
    assert_false(placeholder_is_in_shell_line("echo ${n} \\{n} # {n}", "n"));
    assert_false(placeholder_is_in_word("${n}", "n"));
    assert_true(placeholder_is_in_word("# {n}", "n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_braces_stay),
        cmocka_unit_test(a_value_stays_text_wherever_it_stands_in_a_shell_line),
        cmocka_unit_test(a_number_works_in_arithmetic),
        cmocka_unit_test(bash_takes_options_and_escapes),
        cmocka_unit_test(only_what_is_replaced_counts_as_a_use),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
