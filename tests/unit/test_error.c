/* An error knows whose fault it is, whatever its words say. */
#include "support/test.h"

static void the_blame_outlasts_more_words(void **state)
{
    struct error err, later;

    (void)state;
    error_record(&err, ERROR_FAILED, "its log says: variant 'a'");
    assert_string_equal(err.variant, "");
    assert_false(error_blame(&err, "cannot boot variant '%s'", "b"));
    error_prefix(&err, "round 2");
    later = err;
    error_note_variant(&later, "c");
    error_follow(&err, false, &later);
    assert_string_equal(err.variant, "b");
    assert_string_equal(err.message, "round 2: cannot boot variant 'b': its log says: variant 'a'");
    error_record(&err, ERROR_USAGE, "another failure");
    assert_string_equal(err.variant, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_blame_outlasts_more_words)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
