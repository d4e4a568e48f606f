#!/usr/bin/env bash
# status --pid counts system calls by a tracepoint, which only a guest is sure to have.
# shellcheck source=../support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/kernels.sh
source "$SOURCE_DIR/tests/support/kernels.sh"

# dd does nothing but read and write, which its own `io` file counts too.
# shellcheck disable=SC2016
test_system_calls_are_counted() {
    need_guest 6.1
    expect 0 "${RUN_GUEST[@]}" -- sh -ec 'mount -t tracefs none /sys/kernel/tracing
        calls() { awk "/^sysc/ { sum += \$2 } END { print sum }" /proc/$!/io; }
        dd if=/dev/zero of=/dev/null bs=1 &
        before=$(calls)
        "$0" status --pid $! --format json >/tmp/seen
        jq -e --argjson most $(($(calls) - before)) \
            ".process | .per_second.syscalls * .seconds | . > 100 and . <= \$most * 1.2" /tmp/seen ||
            { cat /tmp/seen; exit 1; }' "$KTOLL"
}

run_tests
