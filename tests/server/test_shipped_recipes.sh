#!/usr/bin/env bash
# The shipped recipes, on their real tools.
# shellcheck disable=SC2016 # jq expands these
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/databases.sh
. "$(dirname "$0")/../support/databases.sh"

# cases_have COUNT METRIC: that many cases have it as their primary metric, above zero.
cases_have() {
    json_is "[.summaries[] | select(.primary)] | length == $1 and all(.metric | test(\"$2\")) and all(.stats.mean > 0)"
}

# Counted by ktoll and divided by the recipe's units, so this checks both the units and the options.
syscalls_are() {
    json_is "[.summaries[] | select(.metric == \"syscalls\" and (.params | $1)) | .stats.mean] | all($2)"
}

test_hackbench() {
    need_program hackbench
    measure 0 hackbench --param groups=1 --param loops=20 --count always
    cases_have 4 wall
    syscalls_are true '. > 1.95 and . < 2.5'
}

test_redis() {
    need_program redis-server redis-benchmark
    measure 0 redis --param batches=2000 --param connections=1 --count always
    cases_have 2 rps
    syscalls_are '.pipeline == "1"' '. > 2.5 and . < 4.5'
    syscalls_are '.pipeline == "16"' '. * 16 > 2.5 and . * 16 < 4.5'
}

test_http() {
    need_program nginx ab
    measure 0 http --param requests=1000 --param connections=1 --count always
    cases_have 2 rps
    json_is '[.summaries[] | select(.metric == "syscalls")] | INDEX(.params["keep-alive"]) | .off.stats.mean > .on.stats.mean + 2'
}

test_fio() {
    need_program fio
    measure 0 fio --param engine=sync,libaio --param cache=cached --param rw=randwrite --param milliseconds=20 --param megabytes=1 \
        --warmup 0
    cases_have 2 iops
}

test_a_rate_gives_histograms() {
    local workload
    need_program redis-server nginx sysbench curl
    for workload in "redis --param test=set" "http --param keep-alive=on"; do
        # shellcheck disable=SC2086 # several words
        measure 0 $workload --param rate=300 --param seconds=1 --param connections=4 --warmup 0
        cases_have 1 latency_p99
        json_is 'any(.summaries[]; .metric == "events" and (.stats.mean | . > 150 and . < 380))'
        [ "$(sqlite3 run.ktoll "SELECT sum(value) > 300 FROM samples JOIN series ON series.id = series WHERE metric LIKE 'bucket:%'")" = 1 ]
    done
}

run_tests
