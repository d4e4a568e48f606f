#!/usr/bin/env bash
# The checks that the other shell tests rely on can fail.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

# case_ends STATUS CODE: a test file whose only case is CODE ends with that status.
case_ends() {
    printf '. %q\ntest_it() { %s; }\nrun_tests\n' "$SOURCE_DIR/tests/support/lib.sh" "$2" >case.sh
    TEST_ONLY='' expect "$1" bash case.sh
}

# filter_ends STATUS JSON FILTER
filter_ends() {
    case_ends "$1" "printf %s '$2' >out; json_is '$3'"
}

test_a_filter_must_give_something_and_only_truths() {
    filter_ends 0 '{"a": [1, 2]}' '.a[] > 0'
    filter_ends 1 '{"a": [1, 2]}' '.a[] > 1'
    filter_ends 1 '{"a": [1, 2]}' '.a[] | select(. > 2)'
    filter_ends 1 '{"a": [1, 2]}' '.b'
    filter_ends 1 '' true
    filter_ends 1 '{"a": 1} and text' '.a == 1'
}

test_nothing_holds_of_an_empty_selection() {
    local filter
    for filter in all 'all(. > 0)' 'all(.[]; . > 0)' 'any(. > 1) | not' 'any(.[]; . > 1) | not'; do
        filter_ends 0 '[1]' "$filter"
        filter_ends 1 '[]' "$filter"
    done
    filter_ends 1 '[1, 0]' 'all(. > 0)'
    filter_ends 0 '[1, 0]' 'any(. > 0)'
    filter_ends 0 '{"list": []}' 'none(.list[]; . == 1)'
    filter_ends 1 '{"list": [1]}' 'none(.list[]; . == 1)'
    filter_ends 1 '{}' 'none(.list[]; . == 1)'
}

# shellcheck disable=SC2016 # the case expands it
test_a_loop_needs_something_to_loop_over() {
    case_ends 0 'for word in $(some echo one); do [ "$word" = one ]; done'
    case_ends 1 'for word in $(some true); do :; done'
    case_ends 1 'while read -r line; do :; done < <(some true)'
}

test_a_missing_file_lacks_nothing() {
    case_ends 0 ': >file; lacks file word'
    case_ends 1 'lacks file word'
}

test_data_that_was_named_must_be_there() {
    KTOLL_TEST_DATA=$PWD case_ends 0 need_data
    KTOLL_TEST_DATA=$PWD/absent case_ends 1 need_data
}

test_skipped_cases_are_listed_with_their_reasons() {
    local lib=$SOURCE_DIR/tests/support/lib.sh
    printf '. %q\ntest_a() { :; }\ntest_b() { need_program absent; }\nrun_tests\n' "$lib" >some.sh
    printf '. %q\ncannot_run no luck\n' "$lib" >whole.sh
    printf 'add_test(%s bash %s.sh)\n' some some whole whole >CTestTestfile.cmake
    env -u CI -u TEST_ONLY ctest >/dev/null 2>&1 || true
    expect 0 "$SOURCE_DIR/scripts/list-skipped" .
    has out 'Skipped (2): some test_b: absent is not installed whole: no luck'
}

run_tests
