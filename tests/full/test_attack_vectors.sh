#!/usr/bin/env bash
# Attack vectors on the newest kernel that Debian serves, and on one from before them.
# shellcheck source=../support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/kernels.sh
source "$SOURCE_DIR/tests/support/kernels.sh"

need_newest_guest() {
    local series
    series=$("$SOURCE_DIR/scripts/fetch-kernels" --list) || cannot_run "no archive of kernels"
    need_guest "${series##*$'\n'}"
}

test_each_vector_gets_a_share_and_names_what_it_switched() {
    need_newest_guest
    expect 0 "$KTOLL" attribute --target qemu --accel icount --cpu-model Haswell --memory 256M \
        --kernel "$KERNEL_IMAGE" --toggle user_kernel,guest_host --rounds 1 --trials 1 --warmup 0 \
        --format json -o results.ktoll --workload probes --param probe=syscall
    json_is 'all(.variants[]; .verification == "verified")'
    # Either keeps Spectre v2 on, and only the first has PTI.
    jq '[.variants[].vectors[] | select(.ids | length == 1) | {(.ids[0]): .switched}]' out >switched
    json_is 'any(.[].user_kernel; has("pti") and has("v2"))' switched
    json_is 'any(.[].guest_host; has("v2") and (has("pti") | not))' switched
    json_is '.attributions[0].parts | .[0].alone_pct > .[1].alone_pct + 1 and .[1].alone_pct > 0'
    json_is '.attributions[0].parts[1].removed_pct | fabs < 0.5'
    expect 0 "$KTOLL" report results.ktoll
    has out 'attack vector'
}

test_an_older_kernel_is_refused_with_the_version() {
    need_guest 6.1
    expect 3 "${RUN_GUEST[@]}" --toggle guest_host -- true
    has err "Linux 6.17 on x86, and this is $KERNEL_RELEASE"
}

run_tests
