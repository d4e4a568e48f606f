#!/usr/bin/env bash
# A state that was right at the start, and changes during the run, stops it.
# shellcheck disable=SC2016 # the measured shell expands these
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/switches.sh
. "$(dirname "$0")/../support/switches.sh"

ONCE=(--rounds 1 --trials 1 --warmup 0)

test_a_command_that_adds_a_filter() {
    need_seccomp
    echo >cue
    expect 3 "$KTOLL" run --set seccomp=off "${ONCE[@]}" -- "$SUBJECT" filter-on-cue cue
    has err 'the state did not hold'
    has err 'Seccomp: 2'
}

test_a_server_that_adds_a_filter_during_a_trial() {
    need_seccomp
    mkfifo cue
    expect 3 "$KTOLL" run --set seccomp=off "${ONCE[@]}" --timeout 60s \
        --setup '"$SUBJECT" filter-on-cue cue sleep 1000 & echo $! >pid' -- \
        sh -c 'echo >cue; until grep -q "Seccomp:.2" /proc/$(cat pid)/status; do sleep 0.01; done'
    has err 'the state did not hold'
    has err 'round 1'
}

run_tests
