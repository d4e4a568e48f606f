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
        --rounds 2 --trials 1 --warmup 0 --count off --profile --format json -o r.ktoll \
        --variant a --env N=0 --variant more --env N=3000 \
        -- sh -c 'dd if=/dev/zero of=/dev/null bs=1 count=50000 && i=0 &&
            while [ $((i += 1)) -le $N ]; do : </bin/sh; done'
    json_is '.comparisons[0].baseline_stats.mean as $count | all(.profiles[];
        (.kernel.baseline + .user.baseline) / $count | . > 0.99 and . < 1.01)'
    json_is 'any(.profiles[0].functions[]; .name == "ovl_open" and .difference_ci[0] > 3000)'
    json_is 'none(.profiles[0].functions[]; .name == "read_zero" or (.name | contains(".")))'
    expect 0 "$KTOLL" report r.ktoll --format html
    has out "The change in instructions per run"
}

run_tests
