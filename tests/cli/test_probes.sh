#!/usr/bin/env bash
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

AGENT=$BUILD_DIR/ktoll-agent

test_every_listed_probe_runs_by_hand() {
    expect 0 "$KTOLL" list probes --format json
    json_is '.probes | length >= 16 and all(.summary != "" and (.exposes | length > 0))'
    json_is '.probes[] | select(.name == "store-forward") | .exposes == ["ssbd"]'
    local names name
    mapfile -t names < <(jq -r '.probes[].name' out)
    expect 0 "$AGENT" probe --operations 2 "${names[@]}"
    for name in "${names[@]}"; do
        grep -Eq "^$name: [0-9.]+ ns per operation, over 2$" out || fail "no time for $name"
    done
    expect 0 "$KTOLL" list probes
    has out "pipe-create create a pipe and close it"
    has out "ssbd"
}

test_a_run_times_every_probe_by_default() {
    expect 0 "$KTOLL" run --workload probes --variant a --variant b --rounds 1 --format json
    json_is '.comparisons | map(select(.primary)) | length >= 16'
    json_is '.comparisons | map(select(.primary)) | all(.metric == "time" and .unit == "s")'
    json_is '[.comparisons[].params.probe] | contains(["syscall", "switch", "pipe-create"])'
}

test_workers_can_run_alone() {
    expect 0 "$KTOLL" run --workload probes --param probe=futex --variant a --variant b \
        --slice off --rounds 1 --format json
    json_is '.comparisons[0] | .params.probe == "futex" and .variant_stats.n == 2'
}

test_the_shortest_turn_is_allowed() {
    expect 0 "$KTOLL" run --workload probes --param probe=syscall --slice 100us --dry-run
    expect 2 "$KTOLL" run --workload probes --param probe=syscall --slice 99us --dry-run
}

test_a_misspelt_probe_is_refused() {
    expect 2 "$KTOLL" run --workload probes --param probe=sycall
    has err "Did you mean 'syscall'"
    expect 2 "$AGENT" probe nothing-like-it
    has err "ktoll list probes"
    expect 2 "$AGENT" probe syscall --operations
    has err "usage:"
}

test_a_command_s_metric_options_are_refused() {
    expect 2 "$KTOLL" run --workload probes --metric 'x:lower=(.)'
    has err "--metric is for a command"
    expect 2 "$KTOLL" run --workload probes --primary wall
    has err "not one of probes"
}

test_a_variants_environment_reaches_its_worker() {
    expect 1 "$KTOLL" run --workload probes --param probe=syscall --rounds 1 \
        --variant a --variant b --env KTOLL_PROBE_EXTRA_WORK=lots
    has err "KTOLL_PROBE_EXTRA_WORK"
}

test_a_failed_call_is_named() {
    expect 1 prlimit --nofile=12 "$AGENT" probe epoll
    has err "probe 'epoll': eventfd failed: Too many open files"
    [ ! -s out ] || fail "it printed a time"
}

# The instructions of FUNCTION that lie between a backward branch and its target.
loop_of() {
    local line address target lines=() first='' last=''
    while IFS= read -r line; do
        [[ $line =~ ^\ *([0-9a-f]+): ]] || continue
        address=$((16#${BASH_REMATCH[1]}))
        lines[address]=$line
        [[ $line =~ [[:space:]]([0-9a-f]+)\ \<$1\+ ]] || continue
        target=$((16#${BASH_REMATCH[1]}))
        if [ "$target" -lt "$address" ]; then first=$target last=$address; fi
    done < <(objdump --disassemble="$1" --no-show-raw-insn "$AGENT")
    [ -n "$first" ] || fail "$1 has no loop"
    for address in "${!lines[@]}"; do
        if ((first <= address && address <= last)); then echo "${lines[address]}"; fi
    done
}

test_the_compiler_kept_the_work() {
    need_program objdump
    if objdump -p "$AGENT" | grep -E 'NEEDED.*libasan' >/dev/null; then
        not_for_this_machine "the sanitisers rewrite these loops"
    fi
    local call store load
    case $(uname -m) in
    x86_64)
        call='callq? +\*'
        store='mov +%r\w+,(0x[0-9a-f]+)?\((%r\w+)?,%r\w+,8\)'
        load='(mov|add) +(0x[0-9a-f]+)?\((%r\w+)?,%r\w+,8\),%r'
        ;;
    aarch64) call='blr' store='str\s+x\w+, \[x\w+, x' load='ldr\s+x\w+, \[x\w+, x' ;;
    *) cannot_run "no patterns for this architecture" ;;
    esac
    loop_of call_indirectly >loop
    grep -Eq "$call" loop || fail "no indirect call in:"$'\n'"$(cat loop)"
    loop_of store_then_load >loop
    grep -E -A 4 "$store" loop | grep -E "$load" >/dev/null ||
        fail "no store followed by a load in:"$'\n'"$(cat loop)"
}

run_tests
