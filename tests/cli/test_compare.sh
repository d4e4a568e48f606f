#!/usr/bin/env bash
# ktoll compare: variants, folders, tables, and the faults that other tools have.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

FIXTURES=$SOURCE_DIR/tests/fixtures/readers

compare() { expect 0 "$KTOLL" compare --format json "$@"; }
refuses() { expect 2 "$KTOLL" compare "$@"; }
primary_is() { json_is "[.comparisons[] | select(.primary)] | $1"; }
cost_is() { primary_is "(.[0].cost_pct - $1 | fabs) < 0.01"; }
warns() { json_is "any(.warnings[]; .code == \"$1\" and (.message | contains(\"${2:-}\")))"; }
never_warns() { json_is "none(.warnings[]; .code == \"$1\")"; }

# log FILE THREADS TPS...: appends one sysbench run for each TPS.
log() {
    local file=$1 threads=$2 tps
    shift 2
    mkdir -p "$(dirname "$file")"
    for tps; do
        sed -e '/execution time/q' -e "s/threads: 2/threads: $threads/" -e "s/417\.09 per/$tps per/" \
            "$FIXTURES/sysbench-oltp.txt"
    done >>"$file"
}

test_folders_match_by_path_in_natural_order() {
    local threads
    for threads in 16 2 128; do
        log "logs/old/BP100/thr$threads/res.txt" "$threads" 100
        log "logs/new/BP100/thr$threads/res.txt" "$threads" 80
    done
    printf 'r b free\n1 0 5\n' >logs/old/BP100/thr2/vmstat.out
    compare no-fix=logs/old fix=logs/new/
    primary_is 'map(.params) == (["2", "16", "128"] | map({BP: "100", threads: .}))'
    primary_is 'all(.baseline == "no-fix" and .variant == "fix" and .metric == "tps")'
    cost_is 25
    warns skipped-file vmstat.out
    json_is '.basis == "imported"'
    compare logs --baseline old
    cost_is 25
}

test_numbered_runs_are_repeats_and_other_names_are_not() {
    local run
    for run in 1 2 3; do
        log "a/read-run$run.log" 2 "10$run"
        log "b/read-run$run.log" 2 "9$run"
        log "a/write-run$run.log" 2 "5$run"
        log "b/write-run$run.log" 2 "4$run"
    done
    compare a b
    primary_is 'map([.params.file, .baseline_stats.n]) == [["read", 3], ["write", 3]]'
    compare a b --ignore file
    primary_is 'map(.baseline_stats.n) == [6]'
    refuses a b --ignore fiel
    has err "nothing is called 'fiel'"
}

test_appended_runs_are_repeats_and_progress_lines_are_not() {
    log a 2 100 101 102
    log a 8 300
    log b 2 90 91 92
    log b 8 280
    compare a b
    primary_is 'map([.params.threads, .baseline_stats.n, .verdict]) ==
        [["2", 3, "slower"], ["8", 1, "unreplicated"]]'
    warns order-unknown
    warns unreplicated "at least 3 times"
}

test_variants_are_named_by_what_differs() {
    log x/on/res.txt 2 80
    log x/off/res.txt 2 100
    compare x/off/res.txt x/on/res.txt
    json_is '[.variants[].name] == ["off", "on"]'
    cp x/on/res.txt mitigations=auto
    compare CONFIG_X=n=x/off/res.txt mitigations=auto
    json_is '[.variants[].name] == ["CONFIG_X=n", "mitigations=auto"]'
    compare a=x/off/res.txt a=x/off/../off/res.txt b=- <x/on/res.txt
    primary_is '.[0].baseline_stats.n == 1'
    warns skipped-file "counts once"
    compare a=<(cat x/off/res.txt) b=<(cat x/on/res.txt)
    cost_is 25
}

test_an_aborted_run_is_left_out_and_named() {
    log a 2 100 101
    cat "$FIXTURES/sysbench-crashed.txt" >>a
    log a 2 102
    log b 2 90 91 92
    compare a b
    primary_is '.[0].baseline_stats.n == 3'
    warns aborted-run "a: the run at line"
    cat "$FIXTURES/pgbench-aborted.txt" "$FIXTURES/pgbench.txt" "$FIXTURES/pgbench-aborted.txt" >pg
    compare pg "$FIXTURES/pgbench.txt"
    primary_is '.[0].baseline_stats == .[0].variant_stats'
    refuses "$FIXTURES/pgbench.txt" "$FIXTURES/pgbench-aborted.txt"
    has err "client 0 aborted"
    jq '.results[0].exit_codes[1] = 1' "$FIXTURES/hyperfine.json" >h.json
    compare h.json
    primary_is '.[0].baseline_stats.n == 2'
    warns aborted-run "run 2 of"
}

test_a_wrapped_counter_is_not_averaged_in() {
    log a 2 100 18446744073709551615.00 100
    log b 2 80 3.07e17 80
    compare a b
    cost_is 25
    warns aborted-run "wrapped counter"
    warns wrapped-counter "3.07e+17"
    expect 0 "$KTOLL" compare a b --format csv
    has err "wrapped counter"
}

test_a_zero_baseline_gives_no_infinity() {
    local format
    printf 'variant,metric,value\n' >t.csv
    printf '%s\n' a,wall,0 a,wall,0 a,wall,0 b,wall,1 b,wall,2 b,wall,3 a,tps,0 b,tps,5 >>t.csv
    compare t.csv
    json_is 'all(.comparisons[]; .cost_pct == null)'
    for format in text lkml markdown; do
        expect 0 "$KTOLL" compare t.csv --format "$format"
        ! grep -iwE 'inf|nan' out || fail "in $format"
    done
}

test_a_case_on_one_side_is_named_and_skews_nothing() {
    log a/t2/log 2 100
    log b/t2/log 2 80
    log a/t64/log 64 9000
    compare a b
    primary_is 'length == 1'
    cost_is 25
    warns one-sided "threads=64"
    printf 'variant,n,metric,value\na,1,wall,1\nb,1,wall,2\na,2,wall,1\na,2,user,1\nb,2,user,9\n' >t.csv
    compare t.csv
    primary_is 'map(.metric) == ["wall"]'
    warns one-sided "n=2"
}

test_nothing_in_common_is_an_error() {
    log a 2 100
    log b 8 100
    refuses a b
    has err "in common"
    has err "threads=8"
    compare a b --ignore threads
    refuses a
    has err "only one variant"
    : >empty
    refuses a empty
    has err "it is empty"
    refuses a gone=missing
    has err "cannot read 'missing'"
    echo "It ran on 4 cores, and then it stopped." >prose
    refuses a prose
    has err "a format that ktoll does not know"
    gzip -c a >a.gz
    refuses a a.gz
    has err "not text"
}

test_a_rate_is_never_silently_read_as_a_time() {
    printf '%s\n' 100 100 100 >a
    printf '%s\n' 80 80 80 >b
    compare a b
    cost_is -20
    warns direction-assumed --higher-is-better
    expect 5 "$KTOLL" compare a b --fail-above 1%
    has err "guess"
    expect 5 "$KTOLL" compare b a --fail-above 1%
    compare a b --higher-is-better
    cost_is 25
    never_warns direction-assumed
    sed -i '1i Requests/sec' a b
    compare a b
    cost_is 25
    printf 'Widgets (more is better)\n\nold,new\n100,80\n' >t.csv
    compare t.csv
    cost_is 25
    printf 'variant,metric,better,value\na,x,higher,100\nb,x,higher,80\n' >t.csv
    refuses t.csv --lower-is-better
    has err "better when higher"
}

test_a_guessed_direction_stands_beside_the_answer() {
    printf 'old,new\n100,80\n' >t.csv
    expect 0 "$KTOLL" compare t.csv
    has out "! Nothing says whether a higher value"
}

test_html_claims_no_run_order_for_imports() {
    expect 0 "$KTOLL" compare "$FIXTURES/long.csv" --format html
    has out ">Samples<"
}

test_a_narrow_table_keeps_its_words_whole() {
    printf 'variant,n,metric,value\nthe first of them,1,logical_reads,1\nb,1,logical_reads,2\n' >t.csv
    printf 'the first of them,2,logical_reads,%s\n' 10001 10002 >>t.csv
    expect 0 "$KTOLL" compare t.csv
    sed -n '/^On one side only/,/^State/p' out >section
    grep -Eq ' logical_reads +2 ' section || fail "$(cat out)"
}

test_long_names_fit_a_mail() {
    expect 0 "$KTOLL" compare --format lkml "a kernel built with every option that hardens it=$FIXTURES/load-profile.txt" \
        b="$FIXTURES/load-profile.txt"
    grep -Eq '^a kernel built.*\| 2104331 ' out || fail "$(cat out)"
    ! grep -E '^.{81}' out || fail "a line is too long"
}

test_rows_may_name_their_own_metrics() {
    printf 'test,old,new\nredis (req/s),100,80\nbuild [s],100,110\ntps,10,5\nlatency,2,3\n' >t.csv
    compare t.csv
    primary_is 'map(.cost_pct | round) | sort == [10, 25, 50, 100]'
    never_warns direction-assumed
    expect 0 "$KTOLL" compare t.csv
    has out "value (higher is better): new costs +58.1%"
    refuses t.csv --higher-is-better
    has err "both rates and times"
    printf 'profile,old,new\nthroughput-performance,100,80\nsyscalls,100,80\n' >t.csv
    compare t.csv --lower-is-better
    primary_is 'all(.better == "lower")'
    compare t.csv
    warns direction-assumed
}

test_rows_that_sum_up_others_are_no_runs() {
    local footer
    for footer in 'Mean,10,11\nStd. dev.,1,1' 'Average time,10,11' ',10,11' 'p95,11,12'; do
        printf 'run,old,new\n1,9,10\n2,10,11\n3,11,12\n%b\n' "$footer" >t.csv
        compare t.csv
        primary_is 'map(.baseline_stats.n) == [3]'
        warns skipped-row "line 5"
    done
    printf 'variant,run,tps\na,1,9\na,2,11\na,avg,10\nb,1,7\nb,2,9\nb,avg,8\n' >t.csv
    compare t.csv
    primary_is 'map([.baseline_stats.n, .variant_stats.n]) == [[2, 2]]'
    printf 'threads,old,new\n1,9,10\n2,10,11\nAverage tps,9.5,10.5\n' >t.csv
    compare t.csv
    primary_is 'map(.params.threads) == ["1", "2"]'
}

test_numbered_columns_are_repeats() {
    printf 'variant,Run 1,Run 2,Run 3\na,9,10,11\nb,11,12,13\n' >t.csv
    compare t.csv
    json_is '.comparisons | map([.baseline_stats.n, (.cost_pct | round)]) == [[3, 20]]'
    printf 'threads,old run1,old run2,new run1,new run2\n1,9,11,11,13\n' >t.csv
    compare t.csv
    primary_is 'map([.baseline, .variant, .variant_stats.n]) == [["old", "new", 2]]'
}

test_the_verdict_goes_by_a_result_and_not_by_bookkeeping() {
    printf 'variant,id,date,time,tps\na,1,2024-01-05,60,100\nb,2,2024-01-06,60,80\n' >t.csv
    compare t.csv
    cost_is 25
    printf 'id,old,new\nredis,1,2\nnginx,10,11\n' >t.csv
    compare t.csv
    primary_is 'map(.params.id) | sort == ["nginx", "redis"]'
    printf 'old,new\n800k,1M\n' >t.csv
    compare t.csv
    cost_is 25
    printf 'threads,stock,patched,after change\n1,10,11,12\n' >t.csv
    compare t.csv
    warns skipped-column "after change"
}

test_the_seconds_of_one_run_are_not_repeats() {
    printf 'time,tps\n1,100\n2,101\n3,99\n' >a
    printf 'time,tps\n1,80\n2,81\n3,79\n' >b
    refuses a b
    has err "line 2: the column 'time'"
    compare a b --ignore time
    primary_is '.[0] | .metric == "tps" and .baseline_stats.n == 3'
}

test_time_cut_within_its_last_figure() {
    local end
    for end in 'sys 0.2' 'sys 1' $'sys\t0m1' $'sys\t0m1.25'; do
        printf 'real 2.00\nuser 0.50\nsys 1.25\nreal 2.00\nuser 0.50\n%s' "$end" >a
        compare a b=a
        json_is 'all(.comparisons[]; .baseline_stats.n == 1)'
        warns aborted-run "middle of a figure"
    done
    printf 'real 2.00\nuser 0.50\nsys 1.25' >a
    compare a b=a
    never_warns aborted-run
}

test_time_saved_by_a_spreadsheet() {
    printf 'real,1m2.500s\n%.0s' 1 2 >a
    compare a b=a
    primary_is '.[0].baseline_stats.mean == 62.5'
}

test_a_fixed_rate_is_judged_by_latency() {
    sed 's/average = 1.926/average = 2.889/' "$FIXTURES/pgbench-rate.txt" >slow
    compare "$FIXTURES/pgbench-rate.txt" slow
    cost_is 50
    warns fixed-rate
    compare "$FIXTURES/pgbench-rate.txt" slow --primary tps
    cost_is 0
}

test_pasted_twice() {
    compare "$FIXTURES/load-lines.txt"
    primary_is 'map([.params.sessions, .baseline, .variant]) ==
        [["1", "default", "pti off"], ["2", "default", "pti off"]]'
    never_warns duplicate-value
    sed 's/551,100.5/501,200.5/' "$FIXTURES/load-lines.txt" >twice
    compare twice
    warns duplicate-value 501200.5
    printf 'a,b\n1.2,1.3\n1.3,1.4\n1.1,1.2\n' >coarse.csv
    compare coarse.csv
    never_warns duplicate-value
    sed 's/# TCP/# Socket/' "$FIXTURES/tables.md" >tables.md
    compare tables.md
    primary_is 'length == 4'
    warns repeated-heading Socket
    log a 2 100 9000
    compare a b=a
    warns mixed-runs
}

test_wide_tables() {
    compare "$FIXTURES/wide.csv"
    primary_is 'map([.params.threads, .variant, .metric]) == (["1", "4", "16"] | map([., "patched", "tps"]))'
    cost_is 6.41
    compare "$FIXTURES/tables.md"
    primary_is 'map(.params.table) == ["Socket", "Socket", "TCP", "TCP"]'
    printf 'fanout,4.9,5.10,b/a\n1,10,11,1.10\n8,20,24,1.2\n' >t.csv
    refuses t.csv
    has err "--by 'fanout'"
    compare t.csv --by fanout --lower-is-better
    primary_is 'map([.baseline, .variant, (.cost_pct | round)]) == [["4.9", "5.10", 10], ["4.9", "5.10", 20]]'
    printf '%s\n' '+-----+-----+' '| old | new |' '+-----+-----+' '| 1.0 | 1.5 |' '| 1.0 | 1.5 |' '+-----+-----+' >box
    compare box
    primary_is '.[0] | .baseline_stats.n == 2 and .cost_pct == 50'
    printf 'threads,fanout,old,new\n1,2,10,11\n' >t.csv
    compare t.csv --by fanout
    primary_is 'map([.baseline, .params.threads]) == [["old", "1"]]'
    printf '# threads old new\n1 2.0 3.0\n2 4.0 5.0\n' >plot.dat
    compare plot.dat
    primary_is 'map(.cost_pct) == [50, 25]'
}

test_the_variant_column_may_have_any_name() {
    printf 'Kernel;Run;TPS;Latency (ms)\nold;1;100;2,0\nOLD;2;100;2,0\nnew;1;80;2,5\n' >t.csv
    refuses t.csv
    has err "--variant-column"
    compare t.csv --variant-column kernel
    json_is '[.comparisons[] | [.metric, .baseline_stats.n, (.cost_pct | round)]] == [["tps", 2, 25], ["latency", 2, 25]]'
    compare "$FIXTURES/hyperfine.json" --variant-column n
    primary_is 'map([.params.command, .variant]) == [["sleep 0.0{n}", "2"], ["sleep 0.1{n}", "2"]]'
}

test_hyperfine_sweeps_keep_their_commands_together() {
    local file
    for file in hyperfine.json hyperfine.csv; do
        compare "$FIXTURES/$file"
        primary_is 'map([.params.n, .variant]) == [["1", "sleep 0.1{n}"], ["2", "sleep 0.1{n}"]]'
        cost_is 588.81
    done
    warns summary-only
    compare "$FIXTURES/hyperfine.md"
    primary_is '.[0] | .variant == "sleep 0.11" and .variant_stats.mean == 112.5'
}

test_ambiguous_numbers_name_the_line_and_the_option() {
    printf 'old;new\n987;1,012\n' >t.csv
    refuses t.csv
    has err "line 2: '1,012'"
    has err "--decimal"
    compare t.csv --decimal point
    cost_is 2.53
    printf 'old;new\n987;1.012\n' >t.csv
    refuses t.csv
    compare t.csv --decimal comma
    cost_is 2.53
    printf 'old,new\n10,5,11,5\n' >t.csv
    refuses t.csv
    has err "line 2 has 4 cells"
    printf '1 200\n1 250\n' >a
    refuses a b=a
    has err "--separator none"
    compare a b=a --separator none
    primary_is '.[0].baseline_stats.mean == 1225'
    printf '10,5\n11,5\n' >a
    compare a b=a
    primary_is '.[0].baseline_stats.mean == 11'
    warns separator-assumed
    printf '10\nfailed\n11\n12\n' >a
    refuses a b=a
    has err "line 2: 'failed'"
}

test_encodings() {
    printf 'café (µs);cafè (ms)\n1000;1,25\n' | iconv -f utf-8 -t windows-1252 >t.csv
    compare t.csv
    cost_is 25
    warns stray-bytes --encoding
    compare t.csv --encoding windows-1252
    json_is '[.variants[].name] == ["café", "cafè"]'
    printf 'old;new\n800;900\n801;1\240000\n' >t.csv
    refuses t.csv
    has err --encoding
    compare t.csv --encoding latin1
    primary_is '.[0].variant_stats.mean == 950'
    printf 'old,new\n4,5\n' | iconv -t utf-16le >t.csv
    refuses t.csv
    has err --encoding
    compare t.csv --encoding utf-16le
    cost_is 25
    refuses t.csv --encoding runes
    has err "--encoding: 'runes'"
    printf '\351\n1\n' >t.csv
    refuses t.csv --encoding ascii
    has err "not all in ascii"
}

test_units_are_converted_or_refused() {
    printf 'variant,metric,unit,value\na,wall,s,2\nb,wall,ms,2500\n' >t.csv
    compare t.csv
    cost_is 25
    sed -i s/ms/MiB/ t.csv
    refuses t.csv
    has err "'MiB' here"
    printf 'variant,metric,unit,value\na,bw,Mb/s,800\nb,bw,MB/s,80\n' >t.csv
    compare t.csv
    cost_is 25
}

test_rounds_pair_the_variants() {
    printf 'variant,metric,round,value\n' >t.csv
    printf '%s\n' a,wall,0,10 b,wall,0,11 a,wall,1,20 b,wall,1,22.1 a,wall,2,40 b,wall,2,43.9 >>t.csv
    compare t.csv
    primary_is '.[0] | .rounds == 3 and .verdict == "slower"'
    never_warns order-unknown
    grep -v ^b t.csv >a.csv
    grep -v ^a t.csv >b.csv
    compare a.csv b.csv
    primary_is '.[0].verdict == "inconclusive"'
    warns order-unknown
}

# same_after_csv COMMAND ARG...
same_after_csv() {
    local filter='{basis, variants: [.variants[] | {name, verification}], comparisons}
                  | del(.comparisons[].turns)'
    expect 0 "$KTOLL" "$@" --format json
    jq -S "$filter" out >before
    expect 0 "$KTOLL" "$@" --format csv
    mv out saved.csv
    compare saved.csv
    jq -S "$filter" out | diff before - || fail "the CSV of '$*' reads back differently"
}

test_csv_reads_back_to_the_same_result() {
    local file
    for file in long.csv tables.md load-lines.txt hyperfine.json; do
        same_after_csv compare "$FIXTURES/$file"
    done
    for file in sysbench-oltp.txt time-gnu.txt perf.txt fio.json; do
        same_after_csv compare "=1+1=$FIXTURES/$file" $'#a, "b"\nreal 1.0\n|\n-|-='"$FIXTURES/$file"
    done
}

# experiment FILE OPTION...
experiment() {
    expect 0 "$KTOLL" run -o "$1" --rounds 3 --trials 2 --warmup 0 "${@:2}" --metric 'work:lower=(.+)' -- printenv WORK
}

test_results_files_compare_unpaired_by_round() {
    experiment old.ktoll --env WORK=4
    # This personality makes the kernel report another release.
    setarch --uname-2.6 bash -c "$(declare -f experiment expect fail); experiment new.ktoll --env WORK=5"
    compare old.ktoll new.ktoll
    primary_is '.[0] | [.baseline, .variant, .rounds, .baseline_stats.n, .cost_pct] == ["old", "new", 3, 12, 25]'
    warns order-unknown
    expect 0 "$KTOLL" compare old.ktoll new.ktoll
    has out "$(setarch --uname-2.6 uname -r)"
    same_after_csv compare old.ktoll new.ktoll
    compare a=old.ktoll a=new.ktoll b=new.ktoll
    primary_is '.[0].baseline_stats.n == 24'
    sqlite3 new.ktoll "UPDATE hosts SET name = 'elsewhere'"
    compare old.ktoll new.ktoll
    warns different-hosts elsewhere
    sqlite3 new.ktoll "UPDATE hosts SET basis = 'instructions'"
    refuses old.ktoll new.ktoll
    has err "cannot be compared"
}

test_results_files_with_several_variants_compare_like_with_like() {
    experiment old.ktoll --variant x --env WORK=4 --variant y --env WORK=10
    experiment new.ktoll --variant x --env WORK=5 --variant y --env WORK=11
    compare old.ktoll new.ktoll
    primary_is 'map([.params.setting, (.cost_pct | round)]) == [["x", 25], ["y", 10]]'
    compare old.ktoll
    cost_is 150
    same_after_csv report old.ktoll
}

test_beyond_a_limit_it_refuses() {
    truncate -s 5G huge
    refuses huge
    has err "limit of 4 GiB"
    head -c 17M /dev/zero | tr '\0' x >long
    refuses long
    has err "line 1 is longer than the limit"
    printf '{"results": [%s' "$(printf '[%.0s' {1..100})" >deep.json
    refuses deep.json
    has err "nested deeper"
    mkdir -p "$(printf 'd/%.0s' {1..40})"
    refuses d
    has err "limit of 32 folders"
    seq -s, 1001 3000 >wide.csv
    refuses wide.csv
    has err "more columns than the limit"
    mkdir loop
    ln -s . loop/again
    mkfifo loop/pipe
    cp "$FIXTURES/long.csv" loop
    compare loop
}

run_tests
