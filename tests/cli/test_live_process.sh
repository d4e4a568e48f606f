#!/usr/bin/env bash
# status --pid
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/switches.sh
. "$(dirname "$0")/../support/switches.sh"

# shellcheck disable=SC2016
test_a_process_pays_for_its_own_switches() {
    need_seccomp
    expect 0 "$KTOLL" run --toggle seccomp --rounds 1 --trials 1 --warmup 0 --count off \
        -- sh -c '[ -e {variant} ] || "$0" status --pid $$ --format json >{variant}' "$KTOLL"
    json_is 'any(.process.pays_for[]; .id == "seccomp" and .threads == 1)' seccomp
    json_is '.process.name == "sh" and none(.process.pays_for[]; .id == "seccomp")' baseline
}

test_rates_tell_a_busy_process_from_an_idle_one() {
    sh -c 'while (sleep 0.01; :); do :; done' &
    busy=$!
    sleep 100 &
    idle=$!
    trap 'kill $busy $idle' EXIT
    expect 0 "$KTOLL" status --pid $busy --format json
    json_is '.process.per_second | .context_switches > 1 and .page_faults > 1'
    expect 0 "$KTOLL" status --pid $idle --format json
    json_is '.process.per_second | .context_switches == 0 and .page_faults == 0 and .cpu_s == 0'
    expect 0 "$KTOLL" status --pid $idle
    has out "(sleep), with 1 thread"
}

test_a_process_that_is_not_there_is_named() {
    expect 2 "$KTOLL" status --pid 99999999
    has err "no process 99999999"
    expect 2 "$KTOLL" status --pid 1 --root /
    has err "does not go with --root"
}

run_tests
