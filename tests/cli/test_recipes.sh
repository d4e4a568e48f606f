#!/usr/bin/env bash
# Recipes of a user's own, and what needs none of the shipped recipes' tools.
# shellcheck disable=SC2016 # the recipes' shells expand these
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

need_program jq
ONCE=(--rounds 1 --trials 1 --warmup 0 --format json)

write_recipe() {
    cat >"${1:-echo.yaml}" <<'END'
params:
  word: plain
  count: {default: [2, 4], least: 1, most: 9}
setup: echo {word} >{dir}/word
client: |
  cat {dir}/word >>words
  echo "did {count} at $((RATE * {count}))/s"
metrics:
  speed: {higher: 'at (\d+)/s'}
unit: item
count: 'did (\d+)'
fails-if: 'at 0/s'
END
}

test_a_recipe_is_a_workload() {
    write_recipe
    expect 0 "$KTOLL" run --workload echo.yaml --variant a --env RATE=1000 --variant b --env RATE=800 "${ONCE[@]}" -o r.ktoll
    json_is '[.comparisons[] | select(.primary) | [.workload, .params.count, .metric, .baseline_stats.mean, (.cost_pct | round)]]
        | sort == [["echo", "2", "speed", 2000, 25], ["echo", "4", "speed", 4000, 25]]'
    rm echo.yaml
    expect 0 "$KTOLL" report r.ktoll
    has out "per item"
}

test_a_parameter_stays_text() {
    local word="a  b'; touch x; \"\$(touch y)\` {count} *"
    write_recipe
    expect 0 "$KTOLL" run --workload echo.yaml --param "word=$word" --env RATE=1 "${ONCE[@]}"
    [ "$(sort -u words)" = "$word" ] || fail "$(cat words)"
    if [ -e x ] || [ -e y ]; then fail "it ran as code"; fi
    expect 2 "$KTOLL" run --workload echo.yaml --param 'count=a[$(touch x)]'
    has err "not a plain whole number"
}

test_a_failure_that_the_client_only_prints_is_no_sample() {
    write_recipe
    expect 1 "$KTOLL" run --workload echo.yaml --env RATE=0 "${ONCE[@]}"
    has err "the client reports a failure: did"
}

test_an_experiment_finds_its_recipe_beside_it() {
    mkdir study
    write_recipe study/echo.yaml
    printf '%s\n' 'env: {RATE: 5}' 'workloads: [{workload: echo.yaml, params: {count: 3}}]' >study/run.yaml
    expect 0 "$KTOLL" run study/run.yaml "${ONCE[@]}"
    json_is 'any(.summaries[]; .metric == "speed" and .stats.mean == 15)'
}

test_a_resume_needs_the_same_recipe() {
    echo 'client: echo >>ran; [ "$(wc -l <ran)" != 3 ]' >fails.yaml
    expect 1 "$KTOLL" run --workload fails.yaml --rounds 3 --trials 1 --warmup 0 -o r.ktoll
    cp fails.yaml kept
    echo 'client: "true"' >fails.yaml
    expect 2 "$KTOLL" resume r.ktoll
    has err "has changed"
    cp kept fails.yaml
    expect 0 "$KTOLL" resume r.ktoll
}

# refused LINE TEXT RECIPE-LINE...
refused() {
    printf '%s\n' "${@:3}" >bad.yaml
    expect 2 "$KTOLL" run --workload bad.yaml
    has err "bad.yaml:$1:"
    has err "$2"
}

test_errors_name_their_line() {
    refused 2 "'server'" 'client: x' 'sever: y'
    refused 1 "no 'client'" 'setup: x'
    refused 1 "is empty" '# nothing'
    refused 2 "not valid YAML" 'client: x' 'setup: a: b'
    refused 3 "which way is better" 'client: x' 'metrics:' '  rps: "(.*)"'
    refused 3 "regular expression" 'client: x' 'metrics:' '  rps: {higher: "(("}'
    refused 2 "redis-benchmark" 'client: x' 'read: redis-benchmarc'
    refused 3 "would change nothing" 'client: x' 'params:' '  size: 1'
    refused 3 "ktoll's own placeholder" 'client: x {port}' 'params:' '  port: 1'
    refused 3 "from 1 to 9" 'client: x {n}' 'params:' '  n: {default: 10, least: 1, most: 9}'
    refused 2 "when this server is up" 'client: x' 'server: y'
    refused 2 "needs a 'server'" 'client: x' 'load: y'
    refused 2 "with * between" 'client: x' 'units: 3 + 4'
    refused 2 "how many a trial does" 'client: x' 'unit: request'
    refused 4 "read: sysbench" 'client: x' 'at-rate:' '  client: y' '  read: wrk'
    refused 3 "'least' of 10" 'client: x {n}' 'params: {n: 50}' 'sized-by: n' 'units: "{n}"'
    refused 1 "not one of ktoll's own" 'name: oltp' 'client: x'
}

test_a_missing_tool_is_named_before_anything_runs() {
    printf '%s\n' 'needs: {no-such-tool: its-package, sh: dash}' 'client: touch ran' >needy.yaml
    expect 1 "$KTOLL" run --command 'touch ran' --workload needy.yaml
    has err "lacks no-such-tool (for needy)"
    has err "install its-package"
    lacks err dash
    [ ! -e ran ] || fail "something ran"
}

test_every_shipped_recipe_is_listed_and_valid() {
    local file
    "$KTOLL" list workloads >listed
    for file in $(some ls "$SOURCE_DIR"/share/workloads/*.yaml); do
        grep -q "^ *$(basename "$file" .yaml) " listed || { "$KTOLL" run --workload "$file" --dry-run; fail "$file is not listed"; }
    done
}

test_what_a_recipe_cannot_do_is_refused() {
    expect 2 "$KTOLL" run --workload hackbench --param rate=5
    has err "rate"
    expect 2 "$KTOLL" run --workload redis --param rate=5 --param pipeline=4
    has err "'pipeline' would change nothing with a rate"
    expect 2 "$KTOLL" run --workload redis --param rate=5 --target qemu --accel icount
    has err "a rate needs a clock"
    expect 2 "$KTOLL" run --workload redis --slo latency_p99=1ms
    has err "latency_p99"
    expect 2 "$KTOLL" run --workload fio --param engine=uring
    has err "io_uring"
    expect 2 "$KTOLL" run --workload redis --units 5
    has err "is for a command"
}

run_tests
