#!/usr/bin/env bash
# Workload `command`, from the command line to the report.
# shellcheck disable=SC2016 # the measured shell expands these
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/switches.sh
. "$(dirname "$0")/../support/switches.sh"

ONCE=(--rounds 1 --trials 1 --warmup 0)

test_a_scripted_cost_comes_out_exactly() {
    expect 4 "$KTOLL" run --variant a --env RATE=100 --variant b --env RATE=80 --format json \
        --trials 1 --metric 'rate:higher=rate (\S+)' --fail-above 2% -- sh -c 'echo rate $RATE'
    json_is '.comparisons[] | select(.primary)
             | .metric == "rate" and .rounds == 16 and (.cost_pct - 25 | fabs) < 1e-6 and .verdict == "slower"'
}

test_a_file_that_is_no_knob_stays_as_it_is() {
    local file
    printf '[server]\nport = 1\n' >lines
    printf 7 >unended
    mkfifo pipe
    for file in lines unended pipe; do
        expect 3 "$KTOLL" run "${ONCE[@]}" --allow-knobs --knob "$PWD/$file=1" -- true
        has err "$file is no knob"
    done
    [ "$(cat lines unended)" = $'[server]\nport = 1\n7' ]
}

test_a_parameter_that_only_the_shell_would_expand_is_refused() {
    expect 2 "$KTOLL" run "${ONCE[@]}" --param n=1,2 --command 'echo ${n} # {n}'
    has err "'n' would change nothing"
}

test_rounds_are_mirrored_and_follow_the_seed() {
    local seed
    for seed in 1 1 2; do
        expect 0 "$KTOLL" run --variant a --variant b --variant c --rounds 8 --trials 1 --warmup 0 \
            --seed $seed -- sh -c 'printf {variant} >>order'
        echo >>order
    done
    [ "$(fold -w 6 order | grep -cE '^(.)(.)(.)\3\2\1$')" = 24 ]
    [ "$(uniq order | wc -l)" = 2 ]
}

test_steps_surround_visits_and_trials() {
    expect 0 "$KTOLL" run --rounds 1 --trials 2 --warmup 0 \
        --setup 'ls -A {dir} >>log; touch {dir}/mine; printf "(" >>log' --teardown 'printf ")" >>log' \
        --prepare 'printf "<" >>log' --cleanup 'printf ">" >>log' -- sh -c 'test -e {dir}/mine && printf x >>log'
    [ "$(cat log)" = '(<x><x>)(<x><x>)' ]
}

test_warm_ups_run_and_are_not_samples() {
    expect 0 "$KTOLL" run --variant a --variant b --rounds 1 --trials 1 --warmup 3 --count off --format json -- \
        sh -c 'echo {variant} >>log'
    [ "$(grep -c a log)" = 5 ]
    json_is '.comparisons[0].variant_stats.n == 2'
}

test_a_sweep_runs_every_combination_as_text() {
    expect 0 "$KTOLL" run "${ONCE[@]}" --param 'n=1,2' --param 'word=a b,$HOME;x' \
        --setup 'echo {n} >{dir}/n' -- sh -c 'echo $(cat {dir}/n) {word} >>log'
    [ "$(LC_ALL=C sort -u log | tr '\n' '|')" = '1 $HOME;x|1 a b|2 $HOME;x|2 a b|' ]
    expect 2 "$KTOLL" run --param n=1,2 -- true
    has err '{n}'
}

test_a_server_from_setup_runs_under_the_variant_and_is_killed() {
    need_seccomp
    expect 0 "$KTOLL" run --toggle seccomp "${ONCE[@]}" --setup 'setsid sleep 1000 & echo $! >pid' -- \
        sh -c 'grep Seccomp: /proc/$(cat pid)/status >{variant}.seen'
    has seccomp.seen 'Seccomp: 2'
    has baseline.seen 'Seccomp: 0'
    [ ! -e "/proc/$(cat pid)" ]
}

test_a_missing_command_is_named() {
    expect 1 "$KTOLL" run -o r.ktoll -- no-such-program
    has err "cannot find the program 'no-such-program'"
    [ ! -e r.ktoll ]
}

test_a_failure_amid_a_series_shows_its_own_output() {
    expect 1 "$KTOLL" run --rounds 1 --trials 5 --warmup 0 -- \
        sh -c 'echo >>runs; echo "this is run $(wc -l <runs)"; [ $(wc -l <runs) != 3 ]'
    has err 'this is run 3'
    lacks err 'this is run 2'
}

test_a_series_finds_each_variant_s_own_program() {
    local variant
    for variant in a b; do
        mkdir $variant
        printf '#!/bin/sh\necho %s $1 >>log\n' $variant >$variant/job
        chmod +x $variant/job
    done
    expect 0 "$KTOLL" run --variant a --env "PATH=$PWD/a" --variant b --env "PATH=$PWD/b" \
        --rounds 1 --trials 3 --warmup 0 -- job '{variant}'
    [ "$(sort log | uniq -c | xargs)" = '6 a a 6 b b' ]
}

test_a_failure_keeps_earlier_rounds_and_is_no_sample() {
    expect 1 "$KTOLL" run --variant a --variant b --rounds 5 --trials 1 --warmup 0 -o r.ktoll -- \
        sh -c 'echo >>runs; [ $(wc -l <runs) != 10 ] || { printf "last \033[2Jwords\n"; exit 9; }'
    has err 'exited with status 9'
    has err 'last \x1b[2Jwords'
    expect 0 "$KTOLL" report r.ktoll --format json
    json_is '.comparisons[0] | .rounds == 2 and .variant_stats.n == 4'
    expect 0 "$KTOLL" resume r.ktoll --format json
    json_is '.comparisons[0] | .rounds == 5 and .variant_stats.n == 10'
    [ "$(wc -l <runs)" = 21 ]
}

test_a_hang_ends_at_the_time_out() {
    expect 1 "$KTOLL" run --timeout 1s -- sh -c 'echo $$ >pid; echo stuck here; exec sleep 1000'
    has err 'timed out'
    has err 'stuck here'
    [ ! -e "/proc/$(cat pid)" ]
}

test_the_cpu_list_holds_or_is_refused() {
    local first
    first=$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    expect 0 "$KTOLL" run "${ONCE[@]}" --cpus "$first" -- sh -c 'grep Cpus_allowed_list /proc/self/status >seen'
    [ "$(cut -f 2 seen)" = "$first" ]
    expect 1 "$KTOLL" run "${ONCE[@]}" --cpus "$first,1023" -- true
    has err 'CPU list'
}

test_a_check_is_stored_or_stops_the_run() {
    expect 0 "$KTOLL" run "${ONCE[@]}" --variant a --variant b --check 'echo all $((6 * 7))' -- true
    has out 'all 42'
    expect 3 "$KTOLL" run "${ONCE[@]}" --variant a --variant b --check 'echo wrong; false' -- true
    has err 'wrong'
}

test_a_stale_results_file_is_not_read_again() {
    printf 'number of transactions actually processed: 10\ntps = 5.0 (without initial connection time)\n' >old.txt
    expect 1 "$KTOLL" run "${ONCE[@]}" --read pgbench:old.txt -- true
    has err 'did not write'
}

test_work_outside_the_tree_is_warned_of() {
    mkfifo request reply
    (for _ in 1 2 3 4; do read -r <request && "$SUBJECT" compute 0.15 && echo >reply; done) &
    trap 'kill $! 2>/dev/null || true' EXIT
    expect 0 "$KTOLL" run --variant a --variant b "${ONCE[@]}" --format json -- \
        sh -c 'echo >request; cat reply'
    json_is 'any(.warnings[]; .code == "outside-work")'
}

test_precision_is_judged_against_the_baseline() {
    # c swings by 5% of b, which is only 0.5% of a.
    cat >subject <<'EOF'
case $1 in
a) echo time 1000.000 ;;
b) echo time 100.000 ;;
c) echo time $((95 + $(wc -l <trials) / 2 % 2 * 10)).000 && echo >>trials ;;
esac
EOF
    : >trials
    expect 0 "$KTOLL" run --precision 1% --rounds 20 --trials 1 --warmup 0 --count off --baseline b \
        --variant a --variant b --variant c --metric 'time:lower=time (\S+)' --format json \
        -- sh subject '{variant}'
    json_is '.hosts[0].facts.stop == "rounds"'
}

run_tests
