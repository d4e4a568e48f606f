#!/usr/bin/env bash
# --metric and --read, from trial to trial.
# shellcheck disable=SC2016
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

GATED=(--rounds 3 --trials 1 --warmup 0 --count off --fail-above 2% --format json)

# printed STATUS BEFORE AFTER
printed() {
    expect "$1" "$KTOLL" run "${GATED[@]}" --variant a --env "T=$2" --variant b --env "T=$3" \
        --metric 't:lower=took ([0-9.]+)' --command 'echo "took $T"'
}

costs() {
    json_is "[.comparisons[] | select(.primary) | .cost_pct - $1 | fabs < 0.001] == [true]"
}

test_a_unit_beside_the_group_counts() {
    printed 4 '800.0 us' '1.200 ms'
    costs 50
    has out unit-converted
    printed 4 '800.0us, at last' '1.200ms.'
    costs 50
    printed 4 '800.0 calls' '1.200k calls'
    costs 50
    printed 4 '800.0 ops/s' '1.200M ops/s'
    costs 149900
    printed 0 '1.000 second' '1.000 seconds'
    printed 0 '1.000 old=1' '1.000 new=2'
    lacks out unit-converted
}

test_a_unit_that_cannot_be_converted_passes_no_gate() {
    printed 1 '900.0 MB' '1.200 fortnights'
    has err 'cannot be converted'
    printed 5 '900.0 Kwidgets' '1.200 Mwidgets'
    has out unit-changes
}

test_a_coarse_figure_passes_no_gate() {
    printed 5 '0.1 s' '0.1 s'
    json_is '[.comparisons[] | select(.primary) | .reason] == ["resolution"]'
    printed 0 '0.1000 s' '0.1000 s'
}

# cramped ARG...: runs it with `small` as a file system of 256 KiB.
cramped() {
    unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=256k none small && exec "$@"' sh "$@"
}

test_a_full_disk_does_not_cut_the_output_unseen() {
    local fill='head -c 1M /dev/zero >small/data 2>/dev/null' progress='yes "rate 100.000" | head -n 9000'
    local run=(cramped "$KTOLL" run "${GATED[@]}" --variant a --env R=100.000 --variant b --env R=50.000
        --metric 'rate:higher=rate ([0-9.]+)')
    mkdir small
    cramped true || not_for_this_machine "there are no user namespaces"
    expect 1 "${run[@]}" --scratch small --command "$fill; $progress; echo rate \$R; true"
    has err 'would be cut off'
    has err 'No space left'
    expect 4 "${run[@]}" --scratch small --command "$fill; $progress; echo rate \$R; rm small/data"
    costs 100
    expect 1 "${run[@]}" --read time:small/log --command "echo real 1 >small/log; $fill; $progress >>small/log; true"
    has err 'its disk is full'
}

test_counting_instructions_drops_no_metric_in_silence() {
    local run=("$KTOLL" run --target qemu --accel icount)
    expect 2 "${run[@]}" --metric 't:lower=(.+)' -- true
    has err '--metric cannot replace it'
    expect 2 "${run[@]}" --metric 't:lower=(.+)' --primary t -- true
    has err '--primary cannot name another'
    expect 2 "${run[@]}" --read time --primary instructions -- true
    has err '--read would take'
}

run_tests
