#!/usr/bin/env bash
# --brief: a summary that fits a commit message, and owns up to what it leaves out.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

# mail ARG...: leaves the brief mail in `out`, and the same on one line in `flat`.
mail() {
    expect 0 "$KTOLL" "$1" --format lkml --brief "${@:2}"
    [ "$(wc -l <out)" -le 20 ] || fail "over 20 lines: $(cat out)"
    [ "$(wc -L <out)" -le 72 ] || fail "over 72 columns: $(cat out)"
    ! LC_ALL=C grep -q '[^ -~]' out || fail "it is not plain ASCII"
    tr -s '\n ' ' ' <out >flat
}

# table VARIANTS CASES [NAME]: in which variant N takes N tenths longer than the first.
table() {
    awk -v variants="$1" -v cases="$2" -v name="${3:-v}" 'BEGIN {
        print "variant,threads,round,seconds"
        for (v = 0; v < variants; v++) for (c = 1; c <= cases; c++) for (r = 1; r <= 5; r++)
            printf "%s%d,%d,%d,%.6f\n", name, v, c, r, (1 + v / 10) * (1 + (r * (v + 2) % 5) / 100000)
    }' >table.csv
}

test_a_run_says_what_on_what_and_how_to_repeat_it() {
    mkdir -p private/place
    printf '#!/bin/sh\n%s\n' 'grep -q Seccomp:.2 /proc/self/status && echo 110.000 || echo 100.000' \
        >private/place/job
    chmod +x private/place/job
    mail run --toggle seccomp --rounds 3 --trials 1 --metric 't:lower=(.+)' -o run.ktoll \
        -- "$PWD/private/place/job" /dev/null
    has flat "baseline (seccomp off, verified), seccomp (on, verified)"
    has flat "Linux $(uname -r)"
    has flat "seccomp costs +10.00% (+10.00% to +10.00%): slower"
    has flat "ktoll run --toggle seccomp"
    has flat "job /dev/null"
    lacks flat private
    lacks flat --brief
    expect 0 "$KTOLL" report run.ktoll --format lkml
    has out STDDEV
}

test_each_case_has_its_cost_while_there_is_room() {
    table 2 3
    mail compare "$PWD/table.csv" --baseline v0
    has flat "threads=3: +10.0"
    has flat "state unverified"
    has flat "ktoll compare table.csv"
    lacks flat Shortened
    table 2 40
    mail compare table.csv --baseline v0
    has flat "over 40 cases"
    has flat Shortened
}

test_results_that_do_not_fit_are_counted() {
    table 30 1
    mail compare table.csv --baseline v0
    has flat "$((29 - $(grep -c ' costs ' out))) of 29 results did not fit"
}

test_no_name_is_too_long() {
    table 3 2 "$(printf 'é%.0s' {1..100})"
    mail compare table.csv
    has flat "did not fit"
}

test_a_doubt_outlasts_every_cut() {
    table 30 1
    cut -d , -f 1,4 table.csv >unordered.csv
    mail compare unordered.csv --baseline v0
    has flat "order of runs and boots is unknown"
    table 3 2 "$(printf 'é%.0s' {1..100})"
    cut -d , -f 1,2,4 table.csv >unordered.csv
    mail compare unordered.csv
    has flat order-unknown
}

test_the_gate_still_decides() {
    table 2 1
    expect 4 "$KTOLL" compare table.csv --baseline v0 --fail-above 2% --brief
    has out "+10.0"
    expect 0 "$KTOLL" compare table.csv --baseline v0 --brief --format markdown
    has out '```sh'
    lacks out '|---'
}

test_a_format_without_a_summary_is_refused_before_the_run() {
    expect 2 "$KTOLL" run --toggle seccomp --brief --format json -- touch ran
    has err "--brief is for"
    [ ! -e ran ] || fail "it ran"
}

run_tests
