# shellcheck shell=bash
# Sourced after lib.sh by the tests that boot Debian's cloud kernels.

# need_kernel SERIES (such as 6.12): fetches it once, and sets the variables exported below.
need_kernel() {
    [ "$(uname -m)" = x86_64 ] || cannot_run "the guests are x86-64"
    KERNEL_TREE=$("$SOURCE_DIR/scripts/fetch-kernels" "$1") || cannot_run "no $1 kernel to boot"
    KERNEL_IMAGE=$(echo "$KERNEL_TREE"/boot/vmlinuz-*)
    KERNEL_RELEASE=${KERNEL_IMAGE##*/vmlinuz-}
    KERNEL_CONFIG=$KERNEL_TREE/boot/config-$KERNEL_RELEASE
    KERNEL_MODULES=$KERNEL_TREE/lib/modules/$KERNEL_RELEASE
    export KERNEL_TREE KERNEL_IMAGE KERNEL_RELEASE KERNEL_CONFIG KERNEL_MODULES
}

# need_guest SERIES: as need_kernel, and sets RUN_GUEST to the start of a short emulated experiment.
need_guest() {
    need_program qemu-system-x86_64 jq
    need_kernel "$1"
    # shellcheck disable=SC2034 # for the tests
    RUN_GUEST=("$KTOLL" run --target qemu --accel tcg --memory 512M --kernel "$KERNEL_IMAGE"
        --rounds 1 --trials 1 --warmup 0 -o results.ktoll)
}

# expect_healthy_guests CHECKS COMMAND...: runs inside_guest.sh's checks in that experiment. The
# host's files must be as they were, and the scratch disk must have lasted from boot to boot.
expect_healthy_guests() {
    local checks
    read -ra checks <<<"$1"
    shift
    echo "from the host" >given
    GUEST_TEST_WORD='two words' expect 0 "$@" --format csv --metric 'boot:lower=boot (\S+)' \
        -- "$SOURCE_DIR/tests/support/inside_guest.sh" "${checks[@]}"
    [ "$(awk -F , '/,boot,/ { printf "%s ", $NF }' out)" = "1 2 " ] || fail "boots: $(cat out)"
    has given "from the host"
    if [ -e made ] || [ -e written-by-a-guest ]; then fail "a guest wrote to the host"; fi
}
