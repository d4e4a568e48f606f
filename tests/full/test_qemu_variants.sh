#!/usr/bin/env bash
# Boot variants in emulated guests: what is verified, and what is caught.
# shellcheck source=../support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/kernels.sh
source "$SOURCE_DIR/tests/support/kernels.sh"

test_boot_parameters_and_two_images_are_verified() {
    need_kernel 6.12
    local newer=$KERNEL_IMAGE newer_release=$KERNEL_RELEASE
    need_guest 6.1
    expect 0 "${RUN_GUEST[@]}" --cpu-model Haswell --format json \
        --variant default --expect pti=on --expect CONFIG_VIRTIO_CONSOLE=m \
        --variant nopti --set pti=off \
        --variant off --kernel "$newer" --expect CONFIG_VIRTIO_CONSOLE=y \
        --append mitigations=off --expect pti=off --expect mds=off \
        --metric 'pti:lower=pti (\S+)' --primary wall \
        -- sh -c 'printf "pti "; grep -c -w pti /proc/cpuinfo || :'
    json_is '.basis == "emulated" and ([.variants[].verification] | length == 3 and all(. == "verified"))'
    json_is '[.comparisons[] | select(.metric == "pti") | [.variant, .baseline_stats.mean, .variant_stats.mean]]
             == [["nopti", 1, 0], ["off", 1, 0]]'
    expect 0 "$KTOLL" report results.ktoll
    has out "$KERNEL_RELEASE"
    has out "$newer_release"
    has out "host's own mitigations"
}

test_a_parameter_that_the_kernel_overrides_is_a_contradiction() {
    need_guest 6.12
    expect 3 "${RUN_GUEST[@]}" --cpu-model Haswell --append 'mitigations=off pti=on' \
        --expect pti=on -- true
    has err "pti"
    has err "mitigations=off"
}

test_an_image_that_changes_between_visits_is_caught() {
    need_kernel 6.12
    local newer=$KERNEL_IMAGE
    need_guest 6.1
    ln -s "$KERNEL_IMAGE" image
    expect 1 "${RUN_GUEST[@]/#$KERNEL_IMAGE/image}" -- mkdir /ktoll/scratch/first-visit-only
    ln -sf "$newer" image
    expect 3 "$KTOLL" resume results.ktoll
    has err "its kernel has changed"
}

test_a_misspelt_parameter_is_caught() {
    need_guest 6.12
    expect 3 "${RUN_GUEST[@]}" --variant default --variant slip --append nopit -- true
    has err "nopit"
    has err "nopti"
}

run_tests
