#!/usr/bin/env bash
# The sandboxes on Debian's kernels.
# shellcheck source=../support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/kernels.sh
source "$SOURCE_DIR/tests/support/kernels.sh"

test_each_costs_instructions_where_it_works_and_not_elsewhere() {
    need_guest 6.12
    expect 0 "$KTOLL" run --target qemu --accel icount --memory 192M --kernel "$KERNEL_IMAGE" \
        --rounds 1 --trials 1 --warmup 0 --format json --toggle seccomp,seccomp_args,landlock \
        --workload probes --param probe=syscall,personality,open
    json_is 'all(.variants[]; .verification == "verified")'
    jq '[.comparisons[] | select(.primary)
        | {"\(.params.probe)/\(.variant)": (.variant_stats.mean - .baseline_stats.mean)}] | add' out >extra
    json_is '."personality/seccomp" > 10 and ."personality/seccomp_args" > ."personality/seccomp" + 20' extra
    json_is '."syscall/seccomp_args" - ."syscall/seccomp" | fabs < 2' extra
    json_is '."open/landlock" > 100 and (."syscall/landlock" | fabs < 2)' extra
}

# A guest's agent lies outside its root, and a profile may deny the layout that a count needs.
test_the_probes_run_under_landlock_and_a_profile() {
    need_guest 6.1
    echo '{"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [{"action": "SCMP_ACT_KILL",
        "names": ["personality", "sync", "clock_nanosleep", "pipe2"]}]}' >p.json
    expect 1 "$KTOLL" run --target qemu --accel icount --memory 192M --kernel "$KERNEL_IMAGE" \
        --rounds 1 --trials 1 --warmup 0 --set landlock=on --seccomp-profile p.json \
        --workload probes --param probe=pipe-create
    has err 'denies calls that the workload makes: pipe2.'
    expect 0 "$KTOLL" run --target qemu --accel icount --memory 192M --kernel "$KERNEL_IMAGE" \
        --rounds 1 --trials 1 --warmup 0 --set landlock=on --seccomp-profile p.json \
        --workload probes --param probe=fork-exec -- true
}

test_a_guest_refuses_what_its_kernel_lacks() {
    need_guest 6.12
    expect 3 "${RUN_GUEST[@]}" --toggle landlock --append lsm=yama -- true
    has err 'booted without it in lsm='
    expect 3 "${RUN_GUEST[@]}" --toggle shstk -- true
    has err 'the CPU lacks shadow stacks'
}

run_tests
