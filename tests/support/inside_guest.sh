#!/usr/bin/env bash
# Checks that run inside a ktoll guest, as its measured command: inside_guest.sh CHECK...
# They run on the first boot only. Every boot prints its number, which the scratch disk keeps.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
set -e

[ /proc/1/exe -ef /ktoll/ktoll-agent ] || fail "this changes the kernel: it runs only in a guest"

KNOB=/proc/sys/net/core/bpf_jit_harden

knob_is() {
    [ "$(<"$KNOB")" = "$1" ]
}

# Leaves a ktoll at $controller, in the middle of a trial with the knob switched.
hold_knob() {
    rm -f held ./*.ktoll
    "$KTOLL" run --allow-knobs --knob net.core.bpf_jit_harden=2 --rounds 1 --warmup 0 \
        -- sh -c ': >held; exec sleep 600' >out 2>err &
    controller=$!
    until [ -e held ]; do
        kill -0 "$controller" || fail "ktoll ended early: $(cat err)"
        sleep 0.2
    done
    knob_is 2 || fail "the knob was not switched"
}

check_knobs() {
    local status=0 guardian agent
    knob_is 0 || fail "the knob does not start at 0"

    hold_knob
    kill -TERM "$controller"
    wait "$controller" || status=$?
    [ "$status" = 130 ] || fail "exit status $status after a signal"
    knob_is 0 || fail "not restored after a signal"

    hold_knob
    kill -KILL "$controller"
    eventually 60 knob_is 0

    hold_knob
    guardian=$(pgrep -P "$controller")
    agent=$(pgrep -P "$guardian")
    kill -STOP "$controller" "$guardian" "$agent"
    kill -KILL "$agent" "$guardian" "$controller"
    wait "$controller" || true
    knob_is 2 || fail "something restored the knob, so the journal is not put to the test"

    # This run must take the journal's 0, and not the 2 that it finds, for the value to go back to.
    expect 0 "$KTOLL" run --allow-knobs --knob net.core.bpf_jit_harden=1 --rounds 1 --trials 1 \
        --warmup 0 -o last.ktoll -- grep -qx 1 "$KNOB"
    knob_is 0 || fail "not restored by the next start, and at its exit"
}

check_awkward_knobs() {
    local run=("$KTOLL" run --allow-knobs --rounds 1 --trials 1 --warmup 0)
    local bytes=/proc/sys/vm/dirty_bytes preempt=/sys/kernel/debug/sched/preempt before

    # It reads 0 until it is set, and refuses 0.
    expect 3 "${run[@]}" --knob vm.dirty_bytes=100000000 -- true
    has err irreversible
    [ "$(<$bytes)" = 0 ] || fail "dirty_bytes was changed"

    echo 100000000 >$bytes
    expect 0 "${run[@]}" --knob vm.dirty_ratio=5 -- grep -qx 0 $bytes
    [ "$(<$bytes)" = 100000000 ] || fail "dirty_bytes stayed zeroed"

    before=$(<$preempt)
    expect 0 "${run[@]}" --knob $preempt=full -- grep -qF '(full)' $preempt
    [[ $(<$preempt) == "$before" && $before != *'(full)'* ]] || fail "preempt is $(<$preempt)"
}

# The host's test has left the file `given` in the working folder, and looks at it afterwards.
check_files() {
    grep -qx no_prefetch_block_bitmaps /proc/fs/ext4/*/options || fail "ext4 will read the scratch disk in some trial"
    [ "$(<given)" = "from the host" ] || fail "the host's file is not to be seen"
    [ "${GUEST_TEST_WORD:-}" = 'two words' ] || fail "the environment did not come along"
    echo "from the guest" >given
    [ "$(<given)" = "from the guest" ] || fail "the layer takes no writes"
    setpriv --reuid 65534 /ktoll/ktoll-agent probe syscall --operations 1 >/dev/null
}

# The guest's own read-only flag is lifted here, so the refusal is the host's.
check_host_refuses_writes() {
    mkdir share
    mount -t virtiofs host share
    mount -o remount,rw share
    grep -q "$PWD/share virtiofs rw" /proc/mounts || fail "the share is read-only in the guest"
    expect 1 env LC_ALL=C touch "share$PWD/made"
    has err "Read-only file system"
}

# In a guest, since no other machine is sure to be quiet.
check_foreign_work() {
    local run=("$KTOLL" run --variant a --variant b --rounds 1 --trials 1 --warmup 0
        --scratch /ktoll/scratch)
    # shellcheck disable=SC2016
    local spin='for ((i = 0; i < 10000; i++)); do :; done'
    local write='dd if=/dev/zero of=/ktoll/scratch/written bs=64k count=300 oflag=dsync'

    expect 0 "${run[@]}" --slice off -o kernel.ktoll -- sh -c "$write"
    lacks out "other tasks"
    expect 0 "${run[@]}" --slice 20ms -o turns.ktoll -- bash -c "$spin"
    lacks out "other tasks"
    expect 0 "${run[@]}" --slice off -o server.ktoll --setup 'yes >/dev/null &' -- sleep 0.5
    lacks out "other tasks"
    yes >/dev/null &
    expect 0 "${run[@]}" --slice off -o stranger.ktoll -- sleep 0.5
    kill $!
    has out "went to other tasks, most of all 'yes'"
}

check_panic() {
    echo c >/proc/sysrq-trigger
}

check_freeze() {
    kill -STOP -1 $$
}

check_no_network() {
    [ "$(echo /sys/class/net/*)" = /sys/class/net/lo ] || fail "there is a network"
    [ "$(</sys/class/net/lo/carrier)" = 1 ] || fail "loopback is down"
}

[ ! -e written-by-a-guest ] || fail "the writable layer outlived a boot"
: >written-by-a-guest
echo >>/ktoll/scratch/boots
mapfile boots </ktoll/scratch/boots
if [ ${#boots[@]} = 1 ]; then
    for check; do "check_$check"; done
fi
echo "boot ${#boots[@]}"
