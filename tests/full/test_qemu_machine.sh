#!/usr/bin/env bash
# What a guest sees and may change, and how it ends.
# shellcheck source=../support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/kernels.sh
source "$SOURCE_DIR/tests/support/kernels.sh"

test_files_knobs_and_the_scratch_disk() {
    need_guest 6.1
    need_program pgrep setpriv
    expect_healthy_guests "files host_refuses_writes no_network knobs foreign_work" "${RUN_GUEST[@]}"
}

test_a_panic_shows_the_console() {
    need_guest 6.1
    expect 1 "${RUN_GUEST[@]}" -- "$SOURCE_DIR/tests/support/inside_guest.sh" panic
    has err "Likely cause: the kernel panicked"
    has err "sysrq triggered crash"
    has err "The end of the console"
}

test_a_boot_ends_at_its_deadline() {
    need_guest 6.1
    expect 1 "${RUN_GUEST[@]}" --boot-timeout 200ms -- true
    has err "did not come up within 0.2 s"
    has err "raise --boot-timeout"
}

test_a_frozen_guest_is_given_up() {
    need_guest 6.1
    expect 1 "${RUN_GUEST[@]}" --boot-timeout 30s -- "$SOURCE_DIR/tests/support/inside_guest.sh" freeze
    has err "the guest froze: it answered nothing for 30 s"
}

has_two_children() {
    [ "$(pgrep -c -P "$1" 'qemu|virtiofsd')" = 2 ]
}

have_ended() {
    ! ps -o stat= -p "$1" | grep -qv '^Z'
}

test_nothing_outlives_ktoll() {
    local signal controller children
    need_guest 6.1
    for signal in TERM KILL; do
        rm -f results.ktoll*
        "${RUN_GUEST[@]}" -- sleep 600 >out 2>err &
        controller=$!
        eventually 60 has_two_children "$controller"
        children=$(pgrep -d , -P "$controller")
        kill -"$signal" "$controller"
        eventually 5 have_ended "$controller,$children"
    done
}

run_tests
