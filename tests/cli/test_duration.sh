#!/usr/bin/env bash
# --dry-run says about how long a run will take. What it counts is checked here, and no real timing.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

# foresee OPTION...: leaves the first host's duration in `duration`.
foresee() {
    expect 0 "$KTOLL" run --dry-run --format json "$@"
    jq '.hosts[0].duration' out >duration
}

# counts_runs OPTION...: a second more in each trial adds as many seconds as the command really runs.
counts_runs() {
    local plan=(--variant a --variant b --count off "$@" -- sh -c 'echo >>runs')
    rm -f runs
    foresee "${plan[@]}"
    [ ! -e runs ] || fail "a dry run ran the command"
    expect 0 "$KTOLL" run "${plan[@]}"
    json_is ".seconds == null and ((.by_trial[3].seconds - .by_trial[2].seconds) / 50 | round) == $(wc -l <runs)" duration
}

test_it_counts_every_run_of_a_command() {
    counts_runs --rounds 2 --trials 3
    counts_runs --rounds 1 --trials 1 --warmup 4
    counts_runs --rounds 3 --trials 1 --warmup 0
}

test_a_budget_is_the_answer_until_the_fewest_rounds_exceed_it() {
    foresee --toggle seccomp --budget 100s -- true
    json_is '.seconds > 95 and .seconds < 105' duration
    json_is '.by_trial[-1] | .rounds == 3 and .seconds > 12 * 600' duration
    foresee --toggle seccomp --budget 1s --workload oltp --param time=10s
    json_is '.rounds == 3 and .seconds > 12 * 10 and .left_out == ["loading the database"]' duration
    expect 0 "$KTOLL" run --dry-run --toggle seccomp --budget 1s --workload oltp
    has out "over the budget of 1 s"
}

test_precision_may_end_it_sooner() {
    foresee --toggle seccomp --budget 1h --workload probes
    json_is '.seconds > 3590 and .seconds < 3610 and .soonest_s < .seconds * 17 / .rounds' duration
    foresee --toggle seccomp --rounds 100 --workload probes
    json_is '.rounds == 100 and .soonest_s == .seconds' duration
}

test_what_it_cannot_know_is_named() {
    expect 0 "$KTOLL" run --dry-run --variant a --variant b --append nopti --boot manual --rounds 3 --prepare true -- true
    has out "depends on the length of a trial"
    has out "left out: the reboots that you make; your steps around trials"
    expect 3 "$KTOLL" run --dry-run --toggle init_on_free --format json -- true
    json_is '.hosts[0].duration == null'
}

run_tests
