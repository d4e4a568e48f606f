#!/usr/bin/env bash
# Counting instructions in guests.
# shellcheck source=../support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/kernels.sh
source "$SOURCE_DIR/tests/support/kernels.sh"

counts_of() {
    awk -F , "/,$1,.*,instructions,.*,instructions,/"' { print $NF }' out | jq -s . >"$1"
}

test_two_boots_count_the_same() {
    need_guest 6.1
    expect 0 "$KTOLL" run --target qemu --accel icount --memory 192M --kernel "$KERNEL_IMAGE" \
        --rounds 1 --trials 1 --warmup 0 --format csv --workload probes --param probe=syscall \
        -- "$BUILD_DIR/ktoll-agent" probe syscall --operations 500000 --no-lead-in
    counts_of probes
    json_is 'length == 2 and min > 100 and max < 1000 and max / min < 1.002' probes
    # The command does the probe's work, and little else.
    counts_of command
    json_is "length == 2 and all(. / 500000 / $(jq min probes) | . > 0.98 and . < 1.1)" command
}

test_the_place_of_a_mapping_does_not_move_its_count() {
    need_guest 6.1
    expect 0 "$KTOLL" run --target qemu --accel icount --memory 192M --kernel "$KERNEL_IMAGE" \
        --rounds 1 --trials 3 --warmup 0 --format csv --workload probes --param probe=mmap
    counts_of probes
    json_is 'length == 6 and max / min < 1.01' probes
}

run_tests
