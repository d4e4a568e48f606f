#!/usr/bin/env bash
# What scripts and old results rely on. Add to these tests; never change what they expect.
# shellcheck disable=SC2016
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/scripted.sh
. "$(dirname "$0")/../support/scripted.sh"

# Written by ktoll 0.1.0 for a command that prints made-up rates. Its machine was then replaced
# by a made-up one.
FORMAT_1=$SOURCE_DIR/tests/fixtures/results/format-1.ktoll

# The expected figures were worked out from the file's samples, without ktoll.
test_format_1_opens() {
    local format
    expect 0 "$KTOLL" report "$FORMAT_1" --format json
    json_is '[.comparisons[] | select(.primary) | .cost_pct, .cost_ci_pct[] | . * 1e4 | round]
             == [196604, 191460, 201770, 198296, 195711, 200886]'
    json_is '.threshold_pct == 2 and [.variants[].name] == ["baseline", "seccomp"]'
    expect 0 "$KTOLL" report "$FORMAT_1"
    has out 'Example CPU'
    has out 'Seccomp: 2'
    for format in lkml markdown csv html; do
        expect 0 "$KTOLL" report "$FORMAT_1" --format $format
        has out seccomp
    done
}

# Beside each file lies what 0.1.0 reported for it. Fields may be added, and none may change.
test_format_1_gives_the_same_figures() {
    local name
    for name in "${FORMAT_1%.ktoll}"{,-probes,-sliced}; do
        expect 0 "$KTOLL" report "$name.ktoll" --format json
        jq --slurpfile old "$name.json" '. as $new | $old[0]
            | [paths(type != "object" and type != "array") as $path
               | {$path, was: getpath($path), is: ($new | getpath($path))}]
            | {fields: length, changed: map(select(.was != .is and (
                   (.was | type) != "number" or (.was - .is | fabs) > 1e-9 * (.was | fabs))))}' \
            out >differences
        json_is '.fields > 60 and .changed == []' differences
    done
}

test_format_1_tells_of_turns_where_it_can() {
    local pair
    for pair in =false -sliced=true -probes=null; do
        expect 0 "$KTOLL" report "${FORMAT_1%.ktoll}${pair%=*}.ktoll" --format json
        json_is ".comparisons[0] | has(\"turns\") and .turns == ${pair#*=}"
    done
}

test_format_1_resumes() {
    install -m 644 "$FORMAT_1" old.ktoll
    expect 0 "$KTOLL" resume old.ktoll --format json
    json_is '.comparisons[0].rounds == 5'
}

test_a_report_s_json() {
    expect 0 "$KTOLL" report "$FORMAT_1" --format json
    json_is '.schema == 1 and .basis == "hardware" and .variants[1].verification == "verified"'
    json_is '.comparisons | map(select(.primary))[1]
             | {workload, params, host, metric, unit, better, baseline, variant, rounds, verdict}
             == {workload: "command", params: {size: "2"}, host: "example", metric: "rate", unit: "",
                 better: "higher", baseline: "baseline", variant: "seccomp", rounds: 5,
                 verdict: "slower"}'
    json_is '[.comparisons[] | .baseline_stats, .variant_stats]
             | all(.n == 10 and ([.min, .max, .mean, .median, .stddev] | all(type == "number")))'
    json_is '["wall", "user", "sys"] - [.comparisons[] | select(.primary == false) | .metric] == []'
}

test_the_verdicts() {
    expect 0 "$KTOLL" report "$FORMAT_1" --format json --baseline seccomp
    json_is '[.comparisons[] | select(.primary) | .verdict] == ["faster", "faster"]'
    expect 0 "$KTOLL" report "$FORMAT_1" --format json --threshold 25%
    json_is '[.comparisons[] | select(.primary) | .verdict] == ["negligible", "negligible"]'
    printf 'variant,metric,value\na,wall,1\na,wall,2\na,wall,3\nb,wall,1\nb,wall,3\nb,wall,2\n' >x.csv
    expect 0 "$KTOLL" compare x.csv --format json
    json_is '.basis == "imported" and .comparisons[0].verdict == "inconclusive"'
    json_is '.warnings | any(.code == "order-unknown" and (.message | type) == "string")'
    expect 0 "$KTOLL" run "${SCRIPTED[@]}" "${SCRIPTED_COMMAND[@]}" --rounds 1 --format json
    json_is '.comparisons[0] | .verdict == "unreplicated" and has("cost_ci_pct") and .cost_ci_pct == null'
}

test_status_s_json() {
    mkdir -p root/sys/devices/system/cpu/vulnerabilities
    echo 'Mitigation: PTI' >root/sys/devices/system/cpu/vulnerabilities/meltdown
    expect 0 "$KTOLL" status --root root --format json
    json_is '.schema == 1 and (.vulnerabilities.meltdown | {status, raw})
             == {status: "mitigated", raw: "Mitigation: PTI"}'
    json_is '.mitigations.pti | .state == "on" and (.evidence | contains("PTI"))'
}

# 6 and 130 are in the tests of manual boots and of the results file.
test_the_exit_statuses() {
    expect 0 "$KTOLL" report "$FORMAT_1" --fail-above 25%
    expect 1 "$KTOLL" run -- false
    expect 2 "$KTOLL" run --no-such-option
    expect 3 "$KTOLL" run --expect seccomp=on --set seccomp=off --rounds 1 -- true
    expect 4 "$KTOLL" report "$FORMAT_1" --fail-above 2%
    expect 5 "$KTOLL" report "$FORMAT_1" --fail-above 19.7%
    expect 0 "$KTOLL" report "$FORMAT_1" --fail-above 19.7% --allow-undecided
    expect 4 "$KTOLL" report "$FORMAT_1" --fail-above 2% --allow-undecided
}

run_tests
