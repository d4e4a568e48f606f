#!/usr/bin/env bash
# ktoll compare: a guess that can change a table's result is shown, or refused with its option.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

compare() { expect 0 "$KTOLL" compare --format json "$@"; }
refuses() { expect 2 "$KTOLL" compare "$@"; }
primary_is() { json_is "[.comparisons[] | select(.primary)] | $1"; }
warns() { json_is "any(.warnings[]; .code == \"$1\" and (.message | contains(\"${2:-}\")))"; }
never_warns() { json_is "none(.warnings[]; .code == \"$1\")"; }
table() { printf '%s\n' "$@" >t.csv; }

# costs BASELINE PERCENT...: of each case, rounded.
costs() {
    local IFS=,
    primary_is "all(.baseline == \"$1\") and map(.cost_pct | round) == [${*:2}]"
}

# undecided ARG...: a gate that the figures alone would pass.
undecided() {
    expect 5 "$KTOLL" compare --format json --fail-above 90% "$@"
    json_is '.gate.result == "undecided"'
}

test_a_gap_does_not_change_the_baseline() {
    local gap separator
    for gap in '' NA - '#N/A'; do
        for separator in ',' ';' $'\t' '|'; do
            table 'run,a (ms),b (ms)' "1,$gap,125" 2,101,124 3,99,126 4,100,125
            tr , "$separator" <t.csv >saved
            compare saved
            costs a 25
        done
        table 'a (ms),b (ms)' "$gap,125" "$gap,124" 99,126 101,125
        compare t.csv
        costs a 25
        table test,a,b "x,$gap,$gap" y,100,125 z,200,250
        compare t.csv
        costs a 25 25
        table variant,wall "a,$gap" b,125 a,100 b,125
        compare t.csv
        costs a 25
    done
}

test_a_column_without_figures_is_named() {
    table 'a (ms),b (ms),c (ms)' ,100,125 ,101,124 ,99,126
    undecided t.csv
    warns baseline-assumed "'a (ms)'"
    table 'a (ms),b (ms),c (ms)' 100,125,failed 101,124,failed 99,126,failed
    compare t.csv
    warns missing-value "'c (ms)'"
}

test_an_unknown_parameter_is_not_the_baseline() {
    local rows
    for rows in 'get,1,50000,40000 get,16,400000,320000 set,1,45000,36000 set,16,350000,280000' \
        'a,64,100,80 b,128,100,80 c,256,100,80' 'a,0,500,400 b,1,500,400' \
        'a,0.5,500,400 b,0.9,500,400' 'a,100,50,40 b,50,50,40 c,100,50,40 d,50,50,40' \
        'a,8,500,400' 'a,8,50,40 b,8,55,44 c,8,60,48'; do
        # shellcheck disable=SC2086
        table test,knob,stock,patched $rows
        refuses t.csv --higher-is-better
        has err "--by 'knob'"
        compare t.csv --higher-is-better --by knob
        primary_is 'all(.baseline == "stock" and .cost_pct == 25 and .params.knob)'
    done
    table stock,patched,knob 500,400,1 600,480,2 700,560,4
    refuses t.csv --higher-is-better
    has err "--by 'knob'"
}

test_a_column_that_may_be_a_parameter_leaves_a_gate_undecided() {
    table knob,a,b 375,51.3,52.1 125,50.2,51.9 625,49.1,52.4
    undecided t.csv --lower-is-better
    warns baseline-assumed "--by 'knob'"
    compare t.csv --lower-is-better --by none
    never_warns baseline-assumed
}

test_whole_results_are_not_taken_for_parameters() {
    table test,a,b,c get,100,125,150 set,400,500,600
    compare t.csv --lower-is-better
    costs a 25 50 25 50
    never_warns baseline-assumed
}

test_a_guessed_baseline_leaves_a_gate_undecided() {
    table 'patched (ms),stock (ms)' 125,100 124,101 126,99
    undecided t.csv
    warns baseline-assumed --baseline
    compare t.csv --baseline stock --fail-above 90%
    costs stock 25
    mkdir runs
    printf '%s ms\n' 125 124 126 >runs/hardened
    printf '%s ms\n' 100 101 99 >runs/plain
    undecided runs
    compare runs/plain runs/hardened --fail-above 90%
    costs plain 25
}

test_a_guessed_direction_leaves_a_gate_undecided() {
    table a,b 100,80 101,81 99,79
    undecided t.csv
    warns direction-assumed --higher-is-better
    expect 4 "$KTOLL" compare t.csv --fail-above 5% --higher-is-better
}

test_an_option_does_not_turn_rows_that_name_their_direction() {
    table test,stock,patched 'pipe latency,4,5' 'pipe throughput,2000,1600' 'tree build,80,100'
    compare t.csv --lower-is-better
    costs stock 25 25 25
    warns direction-from-name "pipe throughput"
}

test_remarks_do_not_split_a_case() {
    table variant,tps,Notes a,1002, 'a,998,after reboot' a,1000, b,801, b,799, 'b,800,loud fan'
    compare t.csv
    primary_is 'map([.baseline_stats.n, .variant_stats.n]) == [[3, 3]]'
    warns skipped-column Notes
    sed -i s/Notes/seen/ t.csv
    refuses t.csv
    has err "--ignore 'seen'"
}

test_a_rate_after_a_number_is_its_unit() {
    local unit
    for unit in ops/sec 'requests per second' MB/s tps trans/s; do
        printf '%s\n' 1002 998 1000 | sed "s|\$| $unit|" >a
        printf '%s\n' 801 799 800 | sed "s|\$| $unit|" >b
        compare a b
        costs a 25
        never_warns direction-assumed
    done
}

test_statistics_are_not_variants() {
    table 'kernel,min (ms),median (ms),max (ms),stddev' a,98,100,104,1.5 b,122,125,131,1.9
    compare t.csv
    costs a 25
    table command,mean,stddev,median,user,system,min,max,parameter_ms \
        'a 30,1,0.01,1,0.2,0.1,0.99,1.01,30' 'b 30,1.25,0.01,1.25,0.2,0.1,1.24,1.26,30' \
        'a 70,2,0.01,2,0.2,0.1,1.99,2.01,70' 'b 70,2.5,0.01,2.5,0.2,0.1,2.49,2.51,70'
    compare t.csv
    costs 'a {ms}' 25 25
}

test_what_is_no_table_gets_no_advice_for_tables() {
    local text
    for text in 'Starting 4 workers, 2 queues\nphase one, took 12 s, ok\nphase two, 14, 3, 9, ok\nDone, bye' \
        'Widget bench 2.1\n  Stage   Avg   Max\n  parse   12.0  14.1  90%\n  500 items in 10.0s\nItems/sec: 50' \
        '{"runs": [\n{"a": 1, "b": 2},\n{"a": 3, "b": 4}\n]}' \
        '<r>\n<v>1.5</v>\n<v>2.5</v>\n</r>' \
        '[    0.120000] smp: 2 CPUs\n[    0.130000] Memory: 100K/200K, 12 pages'; do
        printf '%b\n' "$text" >log
        refuses log b=log
        has err "a format that ktoll does not know"
        ! grep -E 'quote a cell|--separator|--by|--decimal|rename' err || fail "for $text"
    done
    table a,b 1,2 3,4,5 6,7
    refuses t.csv
    has err "line 3 has 3 cells"
}

run_tests
