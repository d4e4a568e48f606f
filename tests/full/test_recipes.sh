#!/usr/bin/env bash
# The shipped recipes in full, and in guests.
# shellcheck disable=SC2016 # jq expands these
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/databases.sh
. "$(dirname "$0")/../support/databases.sh"
# shellcheck source=../support/kernels.sh
. "$(dirname "$0")/../support/kernels.sh"
# shellcheck source=../support/switches.sh
. "$(dirname "$0")/../support/switches.sh"

need_program hackbench fio sockperf redis-server nginx ab

count() {
    need_guest 6.1
    expect 0 "$KTOLL" run --target qemu --accel icount --kernel "$KERNEL_IMAGE" --rounds 1 --trials 1 --format json "$@"
}

test_the_suite_is_one_experiment() {
    need_seccomp
    measure 0 probes --param probe=syscall --suite review --workload kbuild --param goal=init/version.o --toggle seccomp --warmup 0
    json_is '[.comparisons[] | select(.primary) | .workload] | group_by(.) | map([.[0], length])
        == [["fio", 6], ["hackbench", 4], ["http", 2], ["kbuild", 1], ["net", 4], ["probes", 1], ["redis", 2]]'
    json_is '.family == 20 and all(.variants[]; .verification == "verified")'
}

test_the_example_recipe_takes_turns() {
    need_program memcached memcaslap
    need_seccomp
    measure 0 "$SOURCE_DIR/examples/memcached.yaml" --toggle seccomp
    json_is 'any(.comparisons[]; .primary and .metric == "rps" and .turns) and all(.variants[]; .verification == "verified")'
}

test_cases_with_different_metrics_are_told_apart() {
    measure 0 net --param protocol=udp --variant a --variant b
    expect 0 "$KTOLL" report run.ktoll
    has out "net protocol=udp, test=rr"
    has out "net protocol=udp, test=bulk"
    ! grep -Ex ' *net( \(.*)?' out || fail "a table has only the workload's name"
}

test_hackbench_counts_steadily() {
    count --workload hackbench
    json_is '[.summaries[] | select(.primary) | .stats] | length == 4 and all(.n == 2 and .max / .min < 1.03)'
}

# Starting fio takes as much as 20,000 operations, and redis-benchmark as much as 600 requests.
test_a_count_does_not_depend_on_the_amount_of_work() {
    count --profile --toggle seccomp --workload fio --param engine=sync --param rw=randread --param operations=5000,20000 \
        --workload redis --param pipeline=1 --param batches=500,2000
    json_is '[.comparisons[] | select(.primary)] | group_by(.workload) | length == 2 and all(map(.baseline_stats.mean) | max / min < 1.1)'
    json_is '[.comparisons[] | select(.primary).baseline_stats.mean] as $counts | [.profiles[] | .kernel.baseline + .user.baseline]
        | length == 4 and (add / ($counts | add) - 1 | fabs < 0.01)'
    does_not_warn profile-off-count
}

test_servers_run_in_an_emulated_guest() {
    need_guest 6.1
    expect 0 "${RUN_GUEST[@]}" --format json --workload http --param keep-alive=on --param requests=1000 \
        --workload net --param protocol=udp --param test=rr --workload fio --param engine=io_uring --param rw=randwrite
    json_is '[.summaries[] | select(.primary) | .stats.mean] | length == 4 and all(. > 0)'
}

run_tests
