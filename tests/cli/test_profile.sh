#!/usr/bin/env bash
# --profile by sampling, on this machine.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

need_sampling() {
    "$BUILD_DIR/ktoll-agent" count report --sample cpu-clock -- true
    ! grep -q '^lost: -' report || not_for_this_machine "the kernel lets this user sample no CPU"
    grep -q '^f' /proc/kallsyms || not_for_this_machine "the kernel hides its symbols"
}

# The work is in a grandchild, and a neighbour does work of its own.
# shellcheck disable=SC2016
test_a_sampled_profile_finds_the_kernel_work_of_its_own_tree() {
    need_sampling
    timeout 120 sh -c 'while :; do :; done' &
    trap 'kill $!' EXIT
    expect 0 "$KTOLL" run --profile --rounds 3 --trials 1 --count off --format json -o r.ktoll \
        --variant idle --env N=0 --variant busy --env N=40 \
        -- sh -c 'sleep 0.1; (dd if=/dev/urandom of=/dev/null bs=1M count=$N; :); :'
    json_is '.profiles[0] | .unit == "s" and .kernel.difference > 10 * .user.variant'
    json_is '.profiles[0].kernel.difference as $sampled | any(.comparisons[];
        .metric == "sys" and (.difference / $sampled | . > 0.5 and . < 2))'
    json_is 'all(.comparisons[]; .baseline_stats.n == 6 and (.metric | contains(":") | not))'
    expect 0 "$KTOLL" report r.ktoll --format csv
    lacks out function
}

run_tests
