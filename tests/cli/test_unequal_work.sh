#!/usr/bin/env bash
# A time that stands for other work, or for a server that was never switched, passes no gate.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/switches.sh
. "$(dirname "$0")/../support/switches.sh"

# No cost comes near this limit, so only a doubt can keep the gate from passing.
GATED=(--rounds 4 --trials 2 --count off --format json --fail-above 100000%)
SIZES=(--variant a --env N=200 --variant b --env N=220)

doubts() {
    json_is "any(.warnings[]; .code == \"$1\" and (.message | contains(\"$2\")))"
}

test_other_output() {
    expect 5 "$KTOLL" run "${GATED[@]}" "${SIZES[@]}" -- sh -c "seq \${N}0"
    doubts unequal-work "8893 bytes of output a trial in 'a', and 9893 in 'b'"
}

test_other_amounts_read_or_written() {
    expect 5 "$KTOLL" run "${GATED[@]}" "${SIZES[@]}" -- \
        sh -c "dd if=/dev/zero of=/dev/null bs=64k count=\$N status=none"
    doubts unequal-work "bytes read"
    expect 5 "$KTOLL" run "${GATED[@]}" "${SIZES[@]}" -- sh -c "seq \${N}000 >/dev/null"
    doubts unequal-work "bytes written"
}

test_equal_work_passes() {
    expect 0 "$KTOLL" run "${GATED[@]}" --variant a --variant much-longer-name -- \
        sh -c 'echo {variant}; seq 10000; dd if=/dev/zero of=/dev/null bs=64k count=50'
}

test_a_rate_of_its_own_allows_for_the_amount() {
    expect 0 "$KTOLL" run "${GATED[@]}" "${SIZES[@]}" --metric 'speed:higher=speed (\S+)' -- \
        sh -c "seq \${N}0; echo speed 1000.0\$\$"
}

start_redis() {
    need_program redis-check-rdb redis-benchmark redis-cli
    need_seccomp
    PORT=$((20000 + RANDOM % 10000))
    # It is the server under another name; Debian's package of that name would start a service.
    ln -s "$(command -v redis-check-rdb)" redis-server
    REDIS=(./redis-server --bind 127.0.0.1 --port "$PORT" --unixsocket "$PWD/socket" --save '')
}

start_outside_redis() {
    start_redis
    "${REDIS[@]}" >log &
    trap 'kill $(jobs -p)' EXIT
    eventually 30 test -S socket
}

test_a_server_that_was_never_switched() {
    start_outside_redis
    expect 5 "$KTOLL" run "${GATED[@]}" --toggle seccomp -- redis-benchmark -p "$PORT" -t get -n 5000 -q
    doubts outside-server "never switched"
    expect 5 "$KTOLL" run "${GATED[@]}" --toggle seccomp --warmup 0 -- \
        redis-benchmark -s socket -c 1 -t get -n 5000 -q
    doubts outside-server "never switched"
}

# Among many processes the first look at a job is slow, and comes before this client connects.
test_an_outside_server_on_a_crowded_machine() {
    start_outside_redis
    for _ in {1..1500}; do sleep 300 & done
    expect 5 "$KTOLL" run "${GATED[@]}" --trials 1 --toggle seccomp -- \
        sh -c 'sleep 0.06; exec redis-cli -s socket -r 6 -i 0.01 ping'
    doubts outside-server "never switched"
}

test_a_server_from_setup_is_switched() {
    start_redis
    expect 0 "$KTOLL" run --rounds 1 --trials 1 --count off --format json --toggle seccomp \
        --setup "${REDIS[*]@Q} & until redis-cli -p $PORT ping; do sleep 0.02; done" -- \
        sh -c "redis-benchmark -p $PORT -t get -n 3000 -q; redis-benchmark -s socket -t get -n 3000 -q"
    lacks out outside-server
}

run_tests
