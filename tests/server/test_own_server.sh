#!/usr/bin/env bash
# --server, with a real Redis.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/switches.sh
. "$(dirname "$0")/../support/switches.sh"

need_program redis-server redis-benchmark redis-cli jq
REDIS='redis-server --bind 127.0.0.1 --port {port} --save "" --dir {dir}'
CLIENT=(redis-benchmark -q -p '{port}' -t get -n 4000)

# The server's line notes its process in `pids`.
nothing_is_left() {
    local pid
    for pid in $(some cat pids); do
        ! kill -0 "$pid" 2>/dev/null || fail "process $pid is left"
    done
}

# shellcheck disable=SC2016
test_the_server_gets_the_variant_and_the_client_none() {
    need_seccomp
    expect 0 "$KTOLL" run --toggle seccomp --env MARK=yes --rounds 3 --units 4000 --format json -o r.ktoll \
        --server 'echo $$ >>pids; echo {variant} $MARK $(grep Seccomp: /proc/self/status) >>servers; exec '"$REDIS" \
        --ready 'redis-cli -p {port} ping' \
        -- sh -c 'echo $MARK $(grep Seccomp: /proc/self/status) >>clients; exec "$@"' sh "${CLIENT[@]}"
    [ "$(sort servers | uniq -c | xargs)" = "6 baseline yes Seccomp: 0 6 seccomp yes Seccomp: 2" ] || fail "$(cat servers)"
    [ "$(sort -u clients)" = "Seccomp: 0" ] || fail "$(cat clients)"
    json_is 'all(.variants[]; .verification == "verified")'
    json_is '[.comparisons[].metric] | contains(["wall", "server_user", "server_sys", "client_sys"])'
    # Redis reads each request and writes its reply.
    json_is 'any(.summaries[], .comparisons[]; .metric == "syscalls" and (.baseline_stats.mean | . > 1.9 and . < 5))'
    json_is 'any(.comparisons[]; .primary and .turns) or any(.warnings[]; .code == "slice-fallback" and (.message | test("waits|disagree")))'
    json_is 'none(.warnings[]; .code == "outside-server" or .code == "unequal-work")'
    nothing_is_left
    expect 0 "$KTOLL" report r.ktoll
    has out "per unit "
}

test_set_up_finds_the_server_ready_without_a_check() {
    expect 0 "$KTOLL" run --rounds 1 --trials 1 --server "sleep 0.3; exec $REDIS" --setup 'redis-cli -p {port} set k v' \
        -- sh -c 'redis-cli -p {port} get k | grep -x v'
}

# fails STATUS TEXT SERVER OPTION...
fails() {
    expect "$1" "$KTOLL" run --rounds 1 --trials 1 --server "echo \$\$ >>pids; $3" "${@:4}"
    has err "$2"
    nothing_is_left
}

test_a_server_that_fails_names_its_cause() {
    fails 1 "Bad directive" "exec $REDIS --no-such-option 1" -- "${CLIENT[@]}"
    fails 1 "not ready after" "echo on {port}; exec sleep 100" --timeout 6s -- true
    has err "Waiting for the workload's server"
    has err "s so far: nothing listens on its port"
    fails 2 "no-such-check" "exec $REDIS" --ready no-such-check -- true
    touch not-a-program
    fails 2 "not-a-program" "exec $REDIS" --ready ./not-a-program -- true
    fails 1 "server exited" "exec $REDIS" -- sh -c 'redis-cli -p {port} shutdown; sleep 0.5'
    [ "$(grep -c "server exited" err)" = 1 ] || fail "not told once: $(cat err)"
    fails 1 "server is still running" "exec $REDIS" -- sh -c "echo \"the workload's server is slow\"; false"
    fails 1 "stay in the foreground" "exec $REDIS --daemonize yes --pidfile $PWD/daemon" -- "${CLIENT[@]}"
    [ ! -s daemon ] || ! kill -0 "$(cat daemon)" 2>/dev/null || fail "the daemon is left"
}

# shellcheck disable=SC2016
test_a_client_that_misses_its_server_passes_no_gate() {
    expect 5 "$KTOLL" run --variant a --variant b --rounds 3 --trials 1 --fail-above 500% --format json \
        --server 'exec sleep 100' --ready true -- sh -c 'i=0; while [ $((i += 1)) -lt 20000 ]; do :; done'
    json_is 'any(.warnings[]; .code == "outside-server")'
    fell_back_since "copies would clash"
}

test_units_divide_a_plain_commands_figures() {
    local units
    for units in 1 1000; do
        expect 0 "$KTOLL" run --rounds 1 --trials 1 --units $units --format json -- sleep 0.05
        json_is "any(.summaries[]; .metric == \"wall\" and (.stats.mean * $units | . >= 0.05 and . < 40))"
    done
}

test_options_that_do_not_fit_are_refused() {
    expect 2 "$KTOLL" run --ready true -- true
    has err "needs a --server"
    expect 2 "$KTOLL" run --workload probes --server true
    has err "is for a command"
    expect 2 "$KTOLL" run --server 'sleep 9' -- true
    has err "give --ready"
}

run_tests
