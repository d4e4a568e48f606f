#!/usr/bin/env bash
# --profile by counting, on a distribution's kernel: with KASLR and modules, and without a System.map.
# shellcheck source=../support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/kernels.sh
source "$SOURCE_DIR/tests/support/kernels.sh"

# shellcheck disable=SC2016
test_a_profile_names_what_differs_and_adds_up() {
    need_guest 6.1
    expect 0 "$KTOLL" run --target qemu --accel icount --memory 192M --kernel "$KERNEL_IMAGE" \
        --rounds 1 --trials 1 --warmup 0 --count off --profile --format json -o r.ktoll \
        --variant a --env N=0 --variant more --env N=3000 \
        -- sh -c 'dd if=/dev/zero of=/dev/null bs=1 count=50000 && i=0 &&
            while [ $((i += 1)) -le $N ]; do : </bin/sh; done'
    json_is '.comparisons[0].baseline_stats.mean as $count | all(.profiles[];
        (.kernel.baseline + .user.baseline) / $count | . > 0.99 and . < 1.01)'
    # One round gives no interval, so the report names no function, and the file has them all.
    sqlite3 -json r.ktoll "SELECT substr(metric, 10) AS name, sum(value * (2 * variant - 1)) / 2 AS more
        FROM samples JOIN series ON series = series.id JOIN visits ON visit = visits.id
        WHERE metric GLOB 'function:*' GROUP BY metric" >functions
    json_is 'any(.[]; .name == "ovl_open" and .more > 3000)' functions
    json_is 'any(.[]; .name == "read_zero" and (.more | fabs) < 3000) and none(.[]; .name | contains("."))' functions
    expect 0 "$KTOLL" report r.ktoll --format html
    has out "The change in instructions per run"
}

run_tests
