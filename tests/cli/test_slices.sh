#!/usr/bin/env bash
# Where slices would give a wrong number, ktoll must fall back to whole runs and say why.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/switches.sh
. "$(dirname "$0")/../support/switches.sh"

SLICED=(--slice 10ms --rounds 1 --format json)
TWINS=(--variant a --variant b)

falls_back() {
    json_is "any(.warnings[]; .code == \"slice-fallback\" and (.message | contains(\"$1\")))"
    json_is '.comparisons[0].variant_stats.n == 2'
}

test_a_computation_is_sliced() {
    # A busy machine may rightly make it fall back, but not every time.
    for _ in 1 2 3 4 5 6 7 8; do
        rm -f log
        expect 0 "$KTOLL" run "${TWINS[@]}" "${SLICED[@]}" -- "$SUBJECT" log '{variant}' log
        grep -q slice-fallback out || break
    done
    lacks out slice-fallback
    [ "$(tr -s ab <log | wc -c)" -gt 12 ]
}

test_a_command_that_waits() {
    expect 0 "$KTOLL" run "${TWINS[@]}" "${SLICED[@]}" -- sleep 0.1
    falls_back waits
    json_is '.comparisons[0].variant_stats.min >= 0.1'
}

test_only_one_variant_waits() {
    expect 0 "$KTOLL" run --variant a --env NAP=0 --variant b --env NAP=0.1 "${SLICED[@]}" -- \
        sh -c "\"\$SUBJECT\" compute 0.05; sleep \$NAP"
    falls_back waits
}

test_no_job_is_frozen_in_a_short_sleep() {
    for _ in 1 2 3 4 5 6 7 8; do
        expect 0 "$KTOLL" run "${TWINS[@]}" --slice 3ms --rounds 1 --trials 1 --freezer signals -- \
            sh -c "exec \"\$SUBJECT\" nap >>naps"
        ! grep -q 'in turns' naps || break
    done
    has naps 'in turns'
    lacks naps cut
}

test_a_read_that_freezing_cuts_short() {
    expect 0 "$KTOLL" run "${TWINS[@]}" --slice 2ms --rounds 1 --trials 1 --format json -- \
        dd if=/dev/zero of=/dev/null bs=128M count=4
    falls_back 'another amount'
}

test_a_command_that_watches_the_clock() {
    expect 0 "$KTOLL" run "${TWINS[@]}" "${SLICED[@]}" -- "$SUBJECT" watch-the-clock 0.2
    falls_back disagree
    json_is '.comparisons[0].variant_stats.min >= 0.2'
}

test_a_command_that_reports_its_own_figure() {
    expect 0 "$KTOLL" run "${TWINS[@]}" "${SLICED[@]}" --trials 1 --metric 'x:lower=(\d+)' -- echo 5
    falls_back 'measures itself'
}

test_an_interrupted_wait() {
    expect 0 "$KTOLL" run "${TWINS[@]}" "${SLICED[@]}" -- "$SUBJECT" epoll
    falls_back epoll_wait
}

test_an_escape() {
    expect 0 "$KTOLL" run "${TWINS[@]}" "${SLICED[@]}" --freezer signals -- \
        setsid --wait "$SUBJECT" compute 0.1
    falls_back escaped
}

both_copies_run() {
    [ "$(wc -l <pids)" -ge 3 ]
}

is_gone() {
    [ ! -e "/proc/$1" ]
}

test_nothing_stays_frozen_when_ktoll_is_killed() {
    local freezer controller pid
    for freezer in auto signals; do
        : >pids
        # Only the first, whole run is short.
        "$KTOLL" run "${TWINS[@]}" "${SLICED[@]}" --freezer $freezer -- sh -c "
            [ -s pids ] && time=1000 || time=0.3; echo \$\$ >>pids; exec \"\$SUBJECT\" compute \$time" 2>err &
        controller=$!
        eventually 60 both_copies_run
        kill -KILL $controller
        while read -r pid; do eventually 30 is_gone "$pid"; done <pids
    done 2>/dev/null
}

run_tests
