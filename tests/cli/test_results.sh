#!/usr/bin/env bash
# The results file, through run, resume and report.
# shellcheck disable=SC2016
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/scripted.sh
. "$(dirname "$0")/../support/scripted.sh"

scripted() {
    "$KTOLL" run "${SCRIPTED[@]}" "${SCRIPTED_COMMAND[@]}" "$@"
}

# Starts a run in the folder `work` that hangs in its 10th trial until the file `go` exists.
start_and_hang() {
    mkdir work
    (
        cd work
        exec env --default-signal=INT "$KTOLL" run "${SCRIPTED[@]}" --rounds 4 -o ../r.ktoll --command \
            'echo >>count; [ -e go ] || [ $(wc -l <count) != 10 ] || { : >hung; sleep 30; }; echo t=$T'
    ) >run.out 2>run.err &
    runner=$!
    trap 'kill "$runner" 2>/dev/null || true' EXIT
    eventually 30 test -e work/hung
}

resume_and_check() {
    touch work/go
    expect 0 "$KTOLL" resume r.ktoll --format json
    json_is '.comparisons[] | select(.primary) | .rounds == 4 and .variant_stats.n == 8'
    [ "$(echo r.ktoll*)" = r.ktoll ] || fail "more than one file: $(ls)"
    [ ! -e count ] || fail "it resumed in the wrong folder"
}

test_report_repeats_the_run_and_its_gate() {
    expect 4 scripted --rounds 3 -o r.ktoll --threshold 3% --fail-above 2%
    mv out first
    expect 4 "$KTOLL" report r.ktoll
    cmp first out
    expect 0 "$KTOLL" report r.ktoll --fail-above 11%
    expect 0 scripted --rounds 1 -o s.ktoll --baseline slow --fail-above 2% --allow-undecided
    mv out first
    expect 0 "$KTOLL" report s.ktoll
    cmp first out
}

test_the_recorded_command_repeats_the_experiment() {
    printf 'variants: [{name: a b, env: {T: 1}}, {name: "it'\''s", env: {T: 2}}]\n' >x.yaml
    expect 0 "$KTOLL" run x.yaml --rounds 1 --trials 1 --metric 't:lower=(.+)' --command 'echo $T' -o r.ktoll
    rm x.yaml
    PATH=$BUILD_DIR:$PATH expect 0 sh -c \
        "$(sqlite3 r.ktoll "SELECT value FROM facts WHERE name = 'command'") --format json"
    json_is '.comparisons[0] | .baseline == "a b" and .variant == "it'\''s" and .cost_pct == 100'
}

test_a_file_is_never_overwritten() {
    echo precious >r.ktoll
    expect 2 scripted --rounds 1 -o r.ktoll
    has err 'never overwrites'
    [ "$(cat r.ktoll)" = precious ]
    expect 0 scripted --rounds 1
    expect 0 scripted --rounds 1
    [ "$(echo run-*.ktoll* | wc -w)" = 2 ] || fail "not two dated files: $(ls)"
}

test_a_run_that_measured_nothing_leaves_no_file() {
    expect 1 "$KTOLL" run -o r.ktoll -- false
    lacks err resume
    [ "$(echo ./*)" = './err ./out' ] || fail "left behind: $(ls)"
}

test_ctrl_c_says_what_was_kept() {
    local status=0
    start_and_hang
    kill -INT "$runner"
    wait "$runner" || status=$?
    [ "$status" = 130 ] || fail "exit status $status"
    has run.err '(2 complete rounds)'
    has run.err "ktoll resume"
    resume_and_check
}

test_a_live_run_has_one_writer_and_survives_a_kill() {
    start_and_hang
    expect 2 "$KTOLL" resume r.ktoll
    has err 'in use by another ktoll'
    expect 0 "$KTOLL" report r.ktoll --format json
    json_is '.comparisons[0].rounds == 2'
    kill -KILL "$runner"
    wait "$runner" 2>/dev/null || true
    expect 0 "$KTOLL" report r.ktoll
    has out 'unfinished'
    resume_and_check
}

test_a_finished_run_gains_no_rounds() {
    expect 0 scripted --rounds 3 -o r.ktoll
    mv out first
    expect 0 "$KTOLL" resume r.ktoll
    cmp first out
}

test_a_count_can_end_a_run_that_goes_by_precision() {
    expect 0 scripted --rounds 3 --precision 1% --format json
    json_is '.comparisons[0].rounds == 3 and (.warnings | any(.code == "precision-missed"))'
    expect 0 scripted --rounds 100 --precision 1% --format json
    json_is '.comparisons[0].rounds == 16 and (.warnings | none(.code == "precision-missed"))'
}

test_a_read_only_folder_can_be_reported() {
    local reader=("$KTOLL")
    mkdir kept
    expect 0 scripted --rounds 3 -o kept/r.ktoll
    # As a killed run leaves it, once it is copied without its log.
    cp kept/r.ktoll kept/killed.ktoll
    sqlite3 kept/killed.ktoll 'PRAGMA journal_mode = WAL' >/dev/null
    if [ "$(id -u)" = 0 ]; then
        cp "$KTOLL" ktoll
        chmod -R a+rX .
        reader=(setpriv --reuid 65534 --regid 65534 --clear-groups ./ktoll)
    fi
    chmod -R a-w kept
    trap 'chmod -R u+w kept' EXIT
    expect 0 "${reader[@]}" report kept/r.ktoll
    expect 0 "${reader[@]}" report kept/killed.ktoll
    has out '+10'
}

test_files_are_joined_as_hosts() {
    expect 0 scripted --rounds 3 -o a.ktoll
    expect 0 scripted --rounds 4 -o b.ktoll
    expect 0 "$KTOLL" report a.ktoll b.ktoll --format json
    json_is '[.comparisons[] | select(.primary)] | map(.rounds) == [3, 4] and .[0].host != .[1].host'
}

test_other_files_are_refused() {
    echo 'rounds: 3' >x.yaml
    expect 2 "$KTOLL" report x.yaml
    has err 'not a ktoll results file'
    expect 2 "$KTOLL" report missing.ktoll
    has err 'No such file'
    expect 0 scripted --rounds 1 -o r.ktoll
    expect 2 "$KTOLL" run r.ktoll
    has err "ktoll resume"
}

test_progress_and_colour_are_for_terminals() {
    local line
    need_program script
    line=$(printf '%q ' "$KTOLL" run "${SCRIPTED[@]}" "${SCRIPTED_COMMAND[@]}" --rounds 3)
    expect 0 scripted --rounds 3
    lacks out $'\e'
    lacks err $'\e'
    expect 0 env -u NO_COLOR TERM=xterm SHELL="$BASH" script -qec "$line" /dev/null </dev/null
    has out 'round 1 of 3'
    grep -qE $'\e''\[[0-9;]*m' out
    expect 0 env NO_COLOR=1 TERM=xterm SHELL="$BASH" script -qec "$line" /dev/null </dev/null
    ! grep -E $'\e''\[[0-9;]*m' out || fail "NO_COLOR was ignored"
}

run_tests
