#!/usr/bin/env bash
# System calls and counters, taken in untimed trials.
# shellcheck disable=SC2016 # jq expands these
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

AGENT=$BUILD_DIR/ktoll-agent
TWO_PHASES=$BUILD_DIR/tests/two_phases
# A leak checker traces its own process, which cannot be while that is being traced.
TRACEABLE=(env ASAN_OPTIONS=detect_leaks=0)

need_ptrace() {
    "$AGENT" count counts --syscalls 10 -- true
    grep -q '^syscalls: [0-9]' counts || cannot_run "ptrace is not allowed"
}

# Sets TRACED to the start of a command that cannot see tracefs, so that it counts with ptrace.
need_tracer() {
    need_ptrace
    TRACED=()
    [ -e /sys/kernel/tracing/events ] || [ -e /sys/kernel/debug/tracing ] || return 0
    TRACED=(unshare --map-root-user --mount sh -c 'mount -t tmpfs none /sys/kernel && exec "$@"' sh)
    "${TRACED[@]}" true || not_for_this_machine "tracefs is mounted, and cannot be hidden"
}

need_perf() {
    "$AGENT" count counts --event faults:1:2:user -- true
    grep -q '^faults: [0-9]' counts || cannot_run "perf_event_open is not allowed"
}

counted() {
    "$AGENT" count counts --syscalls 60 -- "$@" >/dev/null
    cut -d ' ' -f 2 counts
}

# mean METRIC VALUE-OF-n, as a jq filter
mean() {
    echo "(.comparisons[] | select(.metric == \"$1\" and .params.n == \"$2\") | .variant_stats.mean)"
}

test_syscalls_of_a_whole_tree_are_counted_exactly() {
    need_ptrace
    expect 0 "$KTOLL" run --variant a --variant b --rounds 2 --trials 1 --param n=0,250 \
        --format json -- "$TWO_PHASES" '{n}' 0
    json_is "$(mean syscalls 250) - $(mean syscalls 0) == 1000"
    json_is '[.comparisons[] | select(.metric == "syscalls") | .baseline_stats.n] == [1, 1]'
    json_is '[.comparisons[] | select(.metric == "wall") | .baseline_stats.n] == [4, 4]'
}

test_threads_and_signals_pass_through_the_tracer() {
    need_ptrace
    local probe=("${TRACEABLE[@]}" "$AGENT" probe --no-lead-in)
    local more=$(($(counted "${probe[@]}" signal --operations 300) -
        $(counted "${probe[@]}" signal --operations 100)))
    [ "$more" = 400 ] || fail "200 more signals took $more more calls, not tgkill and sigreturn"
    [ "$(counted "${probe[@]}" futex --operations 1000)" -gt 2000 ] || fail "a thread was missed"
    expect 7 "$AGENT" count counts --syscalls 60 -- sh -c 'exit 7'
    expect 143 "$AGENT" count counts --syscalls 60 -- sh -c 'kill $$'
}

test_a_server_is_counted_and_not_its_client() {
    need_ptrace
    mkfifo requests replies
    (
        sh -c 'while read -r line; do echo; done' <>requests 1<>replies &
        echo $! >server
        wait
    ) &
    local root=$! server
    eventually 10 test -s server
    server=$(cat server)
    # shellcheck disable=SC2016
    local client='exec 3>requests 4<replies; for i in $(seq 100); do echo >&3; read -r x <&4; done'
    sh -c "$client"
    "$AGENT" count counts --syscalls 60 --beneath "$root" -- sh -c "$client" || true
    timeout 10 sh -c "$client" || fail "the server did not go on"
    kill "$server"
    grep -Eq '^syscalls: (199|20[0-2]) ' counts || fail "not a read and a write each: $(cat counts)"
}

test_a_command_that_takes_too_long_to_trace_runs_to_its_end() {
    need_tracer
    expect 0 "${TRACED[@]}" "$AGENT" count counts --syscalls 1us -- sh -c 'echo one; /bin/echo two'
    has out "one two"
    has counts "syscalls: -62"
}

test_a_command_that_fails_under_a_tracer_is_still_measured() {
    need_tracer
    expect 0 "${TRACED[@]}" "$KTOLL" run --variant a --variant b --rounds 1 --trials 1 \
        --format json -- grep -q 'TracerPid:.0' /proc/self/status
    json_is '[.warnings[].code] | index("no-syscall-count")'
    json_is '[.comparisons[].metric] | index("wall") and (index("syscalls") | not)'
}

test_counters_are_read_in_trials_of_their_own() {
    need_perf
    KTOLL_COUNTERS=software expect 0 "$KTOLL" run --variant a --variant b --rounds 6 --trials 1 \
        --param n=1,2001 --format json \
        -- "${TRACEABLE[@]}" "$AGENT" probe page-fault --no-lead-in --operations '{n}'
    json_is "$(mean faults_user 2001) - $(mean faults_user 1) | . > 1950 and . < 2050"
    json_is '[.comparisons[] | select(.metric == "faults_user") | .rounds] == [2, 2]'
    json_is '[.comparisons[] | select(.metric == "faults_kernel") | .variant_stats.mean < 100] | all'
}

test_a_probe_is_counted_per_operation_on_request() {
    need_perf
    local run=("$KTOLL" run --workload probes --param probe=page-fault --variant a --variant b
        --rounds 1 --format json)
    KTOLL_COUNTERS=software expect 0 "${run[@]}" --count always
    # shellcheck disable=SC2016 # jq's variable
    json_is '.comparisons[] | select(.metric == "faults_user") | .variant_stats.mean |
             . >= 1 and . < 1.1 + ($ENV.BUILD_DIR | if test("sanitize") then 1 else 0 end)'
    KTOLL_COUNTERS=software expect 0 "${run[@]}"
    json_is '[.comparisons[].metric] == ["time"]'
}

test_absent_counters_get_one_line_and_no_zeros() {
    "$AGENT" count counts --event cycles:0:0:user -- true
    local has_counters=true
    grep -q '^cycles: [1-9]' counts || has_counters=false
    expect 0 "$KTOLL" run --variant a --variant b --rounds 1 --trials 1 --count always \
        --format json -- true
    json_is "any(.comparisons[]; .metric == \"cycles_user\") == $has_counters"
    $has_counters || json_is '[.warnings[] | select(.code == "no-counters")] | length == 1'
}

test_a_count_never_replaces_a_metric_of_the_users() {
    need_ptrace
    expect 0 "$KTOLL" run --variant a --variant b --rounds 1 --trials 1 --format json \
        --metric 'syscalls:higher=made (\d+)' -- echo made 7000
    json_is '.comparisons[] | select(.metric == "syscalls")
             | .primary and .baseline_stats.min == 7000 and .variant_stats.min == 7000'
}

test_a_run_that_ends_before_long_trials_are_counted_says_so() {
    need_ptrace
    # Only the first timed trial, which follows one for warming up, is long.
    local run=("$KTOLL" run --warmup 1 --trials 1 --format json)
    # shellcheck disable=SC2016
    local command=(sh -c 'echo >>runs; [ "$(wc -l <runs)" != 2 ] || sleep 2')
    expect 0 "${run[@]}" --rounds 9 -- "${command[@]}"
    json_is 'any(.warnings[]; .code == "syscalls-not-yet")'
    rm runs
    expect 0 "${run[@]}" --rounds 10 -o longer.ktoll -- "${command[@]}"
    json_is 'none(.warnings[]; .code == "syscalls-not-yet")'
    expect 0 "$KTOLL" report longer.ktoll --format csv
    has out ,syscalls,
}

test_counting_can_be_turned_off() {
    KTOLL_COUNTERS=software expect 0 "$KTOLL" run --variant a --variant b --rounds 3 --trials 1 \
        --warmup 0 --count off -- sh -c 'echo >>runs'
    [ "$(wc -l <runs)" = 12 ] || fail "it ran $(wc -l <runs) times"
}

run_tests
