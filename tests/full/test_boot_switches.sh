#!/usr/bin/env bash
# The catalogue's switches on real kernels: each one off, then on, and proved by the kernel.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/kernels.sh
. "$(dirname "$0")/../support/kernels.sh"

INTEL=(pti v1 v2 mds its init_on_alloc init_on_free slab_nomerge page_shuffle kaslr
    hardened_usercopy randomize_kstack_offset)
# This CPU does not need pti, so that is forced.
AMD=(pti retpoline srso tsa slab_debug bpf_jit_harden unprivileged_bpf_disabled)

# switch_all SERIES CPU_MODEL ID...
switch_all() {
    local model=$2 id off=() on=()
    need_program qemu-system-x86_64
    need_kernel "$1"
    shift 2
    for id; do
        off+=(--set "$id=off")
        on+=(--set "$id=on")
    done
    expect 0 "$KTOLL" run --format json --target qemu --accel tcg --cpu-model "$model" --rounds 1 \
        --allow-knobs --kernel "$KERNEL_IMAGE" --variant off "${off[@]}" --variant on "${on[@]}" -- true
    json_is '[.variants[].verification] == ["verified", "verified"]'
}

test_intel_on_6_1() {
    switch_all 6.1 Skylake-Client "${INTEL[@]}"
}

test_intel_on_6_12() {
    switch_all 6.12 Skylake-Client "${INTEL[@]}" kfence
}

test_amd_on_6_12() {
    switch_all 6.12 EPYC-Milan "${AMD[@]}"
}

test_retbleed_is_forced_once_srso_no_longer_covers_it() {
    need_guest 6.12
    expect 0 "${RUN_GUEST[@]}" --format json --cpu-model EPYC-Milan --set srso=off --toggle retbleed -- true
    json_is '[.variants[].verification] == ["verified", "verified"]'
    json_is 'any(.variants[1].differences[]; .subject == "retbleed" and .variant == "on (untrained return thunk)")'
}

test_a_parameter_is_proved_by_its_static_key() {
    need_guest 6.12
    expect 0 "${RUN_GUEST[@]}" --format json --variant a --variant b --append hardened_usercopy=off -- true
    json_is '[.variants[].verification] == ["verified", "verified"]'
    json_is 'any(.variants[1].proofs[]; .evidence | contains("bypass_usercopy_checks is 1"))'
}

run_tests
