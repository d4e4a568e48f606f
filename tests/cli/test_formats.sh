#!/usr/bin/env bash
# The formats against the published studies, and CSV read back.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

test_lkml_gives_rizzos_tables_byte_for_byte() {
    need_data
    expect 0 "$KTOLL" compare "$DATA_DIR/studies/slab-virtual-synthetic.csv" --format lkml
    sed -n '/^Intel Skylake:$/,/^Cost$/p' out | head -n -2 >tables
    diff tables "$DATA_DIR/studies/slab-virtual.txt" || fail "the tables differ"
    has out "+0.85% +0.70% to +1.01% slower"
    ! LC_ALL=C grep -q '[^ -~]' out || fail "it is not plain ASCII"
}

test_every_format_for_people_says_why() {
    local format
    need_data
    for format in text lkml markdown html; do
        expect 0 "$KTOLL" compare "$DATA_DIR/studies/slab-virtual-synthetic.csv" --format "$format"
        has out "+5.14 s"
        has out "+2.62 s"
        has out "+0.43 s"
        lacks out waiting
    done
}

test_markdown_gives_all_of_perconas_ratios() {
    need_data
    expect 0 "$KTOLL" compare "$DATA_DIR/studies/oltp-ubuntu.csv" --format markdown
    awk -F' *[|] *' '
        /^#### / { gsub(/#### | ?[a-z-]+=/, ""); sweep = $0 }
        $7 == "unreplicated" { print sweep "," $2 "," $5 }' out | sort >ours
    tail -n +2 "$DATA_DIR/studies/oltp-ubuntu-ratios.csv" | tr -d '\r' | sort >published
    [ "$(wc -l <ours)" = 60 ] || fail "not 60 ratios"
    diff ours published || fail "the ratios differ"
}

test_text_qualifies_pachots_reversal() {
    need_data
    expect 0 "$KTOLL" compare "$DATA_DIR/studies/slob-uek.csv" --baseline 'nopti noibrs noibpb'
    head -n 14 out >answer
    has answer "+4.7% (+2.5% to +7.0%) for default on sessions=1"
    has answer "1 slower, 1 inconclusive, 3 unreplicated"
    has answer "order of runs and boots is unknown"
}

# reads_back ARG...: the report of `ktoll ARG...` and that of its CSV have the same figures.
reads_back() {
    local figures='{basis, overall, comparisons, summaries, why, gate: .gate.result}
                   | del(.comparisons[].turns)'
    local gate=(--fail-above 50 --allow-undecided --format json)
    expect 0 "$KTOLL" "$@" "${gate[@]}"
    jq -S "$figures" out >first
    expect 0 "$KTOLL" "$@" --format csv
    mv out samples.csv
    expect 0 "$KTOLL" compare samples.csv "${gate[@]}"
    json_is '.comparisons | length > 0'
    jq -S "$figures" out | diff first - || fail "the CSV reads back to another result"
}

test_csv_of_a_run_reads_back() {
    "$BUILD_DIR/tests/make_results" run.ktoll 3 4 2 '=cmd|" x",é'
    reads_back report run.ktoll
    has samples.csv "\"'=cmd|\"\" x\"\",é\""
    reads_back report run.ktoll --baseline '=cmd|" x",é'
}

test_csv_of_unpaired_results_reads_back() {
    "$BUILD_DIR/tests/make_results" old.ktoll 2 4 2
    "$BUILD_DIR/tests/make_results" new.ktoll 2 5 1
    reads_back compare old.ktoll new.ktoll
    json_is 'all(.comparisons[]; .paired | not)'
    need_data
    reads_back compare "$DATA_DIR/studies/slob-uek.csv"
}

test_csv_keeps_what_a_count_cannot_see() {
    local round
    local middle=-1,instructions,,lower,true,false,instructions,verified
    echo "variant,host,workload,param:round,metric,unit,better,primary,can_be_zero,basis,\
verification,unseen,paired,round,trial,value" >in.csv
    for round in 1 2 3; do
        echo "off,guest,probes,$middle,,true,$round,1,100000$round"
        echo "on,guest,probes,$middle,pti,true,$round,1,100001$round"
    done >>in.csv
    reads_back compare in.csv
    json_is '.comparisons[0] | .reason == "unseen" and .params == {round: "-1"}'
    json_is '.gate.result == "undecided"'
}

run_tests
