#!/usr/bin/env bash
# Guests in turns: databases, Ctrl-C, and the reasons for whole runs.
# shellcheck source=../support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/kernels.sh
source "$SOURCE_DIR/tests/support/kernels.sh"
# shellcheck source=../support/databases.sh
source "$SOURCE_DIR/tests/support/databases.sh"

PAIR=(--format json --cpu-model Haswell --toggle pti)

test_a_database_and_probes_take_turns() {
    need_guest 6.1
    need_mariadb
    expect 0 "${RUN_GUEST[@]}" --memory 1G "${PAIR[@]}" --workload probes --param probe=syscall \
        --workload oltp --param db=mariadb --param tables=1 --param rows=1000
    json_is '[.comparisons[] | select(.primary) | .turns] == [true, true]'
    json_is '.comparisons[] | select(.primary and .workload == "probes") | .cost_pct > 20'
}

test_slice_off() {
    need_guest 6.1
    expect 0 "${RUN_GUEST[@]}" "${PAIR[@]}" --slice off -- true
    json_is 'all(.comparisons[]; .turns == false) and none(.warnings[]; .code == "slice-fallback")'
}

test_guests_that_do_not_fit_together() {
    local more_than_half
    need_guest 6.1
    more_than_half=$(awk '/MemAvailable/ { print int($2 * 0.6 / 1024) }' /proc/meminfo)
    # The kernel touches no more of it than mem= says.
    expect 0 "${RUN_GUEST[@]}" --memory "${more_than_half}M" --append mem=512M "${PAIR[@]}" -- true
    fell_back_since "do not fit"
}

# A QEMU that never hears "stop" has clocks that run on in a pause.
test_clocks_that_run_on() {
    need_guest 6.1
    local qemu
    qemu=$(command -v qemu-system-x86_64)
    cat >qemu-system-x86_64 <<EOF
#!/bin/bash
[[ \$* =~ socket,id=monitor,fd=([0-9]+) ]] || exec $qemu "\$@"
mkfifo $PWD/monitor-\$\$.{in,out}
sed -u 's/"stop"/"cont"/' <&\${BASH_REMATCH[1]} >$PWD/monitor-\$\$.in &
# Both end with QEMU, since they hold its console open.
relay=\$!
{ cat $PWD/monitor-\$\$.out >&\${BASH_REMATCH[1]}; kill \$relay; } &
exec $qemu "\${@/\${BASH_REMATCH[0]}/pipe,id=monitor,path=$PWD/monitor-\$\$}"
EOF
    chmod +x qemu-system-x86_64
    PATH=$PWD:$PATH expect 0 "${RUN_GUEST[@]}" "${PAIR[@]}" -- true
    fell_back_since "does not stand still"
}

test_ctrl_c_in_a_turn() {
    local controller children status=0
    need_guest 6.1
    set -m # or a job in the background would ignore SIGINT
    "${RUN_GUEST[@]}" --variant a --variant b --cleanup 'echo undone; false' -- sleep 600 >out 2>err &
    controller=$!
    sleep 45
    children=$(pgrep -d , -P "$controller")
    kill -INT "$controller"
    wait "$controller" || status=$?
    [ $status = 130 ] || fail "exit status $status: $(cat err)"
    has err undone
    [ -z "$(ps -o pid= -p "$children")" ] || fail "a guest outlived ktoll"
}

run_tests
