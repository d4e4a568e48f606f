#!/usr/bin/env bash
# Guests that are up together, and take turns.
# shellcheck source=../support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/kernels.sh
source "$SOURCE_DIR/tests/support/kernels.sh"

PAIR=(--format json --variant short --env NAP=0.1 --set pti=off --variant long --env NAP=0.7 --set pti=on)
# The step fails on a disk that another visit has used. It also reads `sleep` and writes the folder
# out: in so short a trial, one tick of waiting for either would rule turns out.
# shellcheck disable=SC2016
NAP=(--prepare 'mkdir /ktoll/scratch/mine && sleep 0 && sync' -- sh -c 'sleep "$NAP"')

guests_of() {
    pgrep -d , -P "$1" qemu
}

has_two_guests() {
    [[ $(guests_of "$1") == *,* ]]
}

have_ended() {
    ! ps -o stat= -p "$1" | grep -qv '^Z'
}

# Only a guest whose boot is over has a pinned vCPU.
are_both_up() {
    [ "$(ps -L -o psr=,tid= -p "$(guests_of "$1")" | while read -r _ thread; do
        taskset -pc "$thread"
    done 2>/dev/null | grep -c ': [0-9]*$')" -ge 2 ]
}

test_a_killed_run_leaves_no_guest_and_resumes_in_turns() {
    local controller children
    need_guest 6.1
    "${RUN_GUEST[@]}" "${PAIR[@]}" "${NAP[@]}" >out 2>err &
    controller=$!
    eventually 120 has_two_guests "$controller"
    eventually 120 are_both_up "$controller"
    children=$(pgrep -d , -P "$controller")
    kill -KILL "$controller"
    # Its threads hold the lock for a moment after it shows as a zombie.
    wait "$controller" || true
    eventually 5 have_ended "$children"

    expect 0 "$KTOLL" resume results.ktoll --format json
    json_is '[.variants[].verification] == ["verified", "verified"]'
    json_is '.comparisons[] | select(.metric == "wall")
             | .turns and .baseline_stats.min >= 0.1 and .variant_stats.min >= 0.7'
    [ "$(sqlite3 results.ktoll 'SELECT count(DISTINCT boot_id) FROM visits')" = 4 ]
}

test_a_wait_for_the_disk_rules_turns_out() {
    need_guest 6.1
    mkdir scratch
    expect 0 "${RUN_GUEST[@]}" --scratch scratch --format json --variant a --variant b \
        -- dd if=/dev/zero 'of={dir}/file' bs=4M count=30 oflag=direct,dsync
    fell_back_since "for a disk"
}

run_tests
