#!/usr/bin/env bash
# Runs that lose their connection or their controller.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/hosts.sh
. "$(dirname "$0")/../support/hosts.sh"

# The trial that finds /srv/stall removes it and never ends. It is known by its argument, since
# ktoll's service on the host sleeps too.
IS_STALLED='grep -qszx "360[0]" /proc/[0-9]*/cmdline'
STALLING=(sh -c "if rm /srv/stall 2>/dev/null; then exec sleep 3600; fi; ! $IS_STALLED")

test_a_silently_cut_connection() {
    local run status=0
    start_hosts a
    # shellcheck disable=SC2016
    setpriv --pdeathsig KILL "$KTOLL" run --target ssh://a "${QUICK[@]}" \
        --rounds 3 --variant x --variant y \
        --cleanup 'echo >>/srv/count; [ $(wc -l </srv/count) != 6 ] || : >/srv/stall' \
        -- "${STALLING[@]}" >out 2>err &
    run=$!
    eventually 400 on a "$IS_STALLED"
    monitor a 'set_link net off'
    wait $run || status=$?
    [ $status = 1 ] || fail "exit status $status: $(cat err)"
    has err 'The connection to a was lost'
    has err 'cannot put a back'
    has_visits 1 || fail 'it was cut before the first visit'
    ! has_visits 12 || fail 'it was cut after the last visit'
    monitor a 'set_link net on'
    await_host a
    expect 0 "$KTOLL" resume r.ktoll --format json
    json_is 'all(.comparisons[] | select(.primary);
        .rounds == 3 and .baseline_stats.n == 6 and .variant_stats.n == 6)'
    is_as_found a
}

# Found in a boot that is not its default, and killed in the middle of a variant's boot.
test_a_killed_controller() {
    local run boot
    start_hosts a
    boot=$(boot_id a)
    # shellcheck disable=SC2016
    on a 'sudo kexec -l /boot/vmlinuz-* --initrd=$(ls /boot/initrd*) \
        --command-line="$(cut -d " " -f 2- /proc/cmdline) by.hand=1" && sudo systemctl kexec' || true
    await_host a "$boot"
    host_state a >a.found
    setpriv --pdeathsig KILL "$KTOLL" run --target ssh://a "${QUICK[@]}" \
        --allow-reboot --variant off --set pti=off \
        --cleanup '[ -e /srv/once ] || touch /srv/once /srv/stall' -- "${STALLING[@]}" &
    run=$!
    eventually 800 has_visits 1
    eventually 800 on a "$IS_STALLED" 2>/dev/null
    kill -KILL $run
    wait $run || true
    on a 'grep -q "ktoll.boot=" /proc/cmdline'
    expect 0 "$KTOLL" resume r.ktoll --format json
    each_visit_had_a_boot 2
    is_as_found a
}

# Ctrl-C while the host is on its way into a variant.
test_an_interrupted_boot() {
    local run status=0
    start_hosts a
    setpriv --pdeathsig KILL "$KTOLL" run --target ssh://a "${QUICK[@]}" --allow-reboot \
        --boot kexec --variant off --set pti=off -- true >out 2>err &
    run=$!
    eventually 400 grep -q 'Received signal 15' a.console
    kill -INT $run
    wait $run || status=$?
    [ $status = 130 ] || fail "exit status $status: $(cat err)"
    has err 'into its default kernel'
    is_as_found a
}

run_tests
