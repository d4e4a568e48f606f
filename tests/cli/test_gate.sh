#!/usr/bin/env bash
# A gate says the same in run, report and compare.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/scripted.sh
. "$(dirname "$0")/../support/scripted.sh"

# undecided CODE ARG...
undecided() {
    expect 5 "$KTOLL" "${@:2}" --fail-above 20% --format json
    json_is ".gate | .result == \"undecided\" and (.message | contains(\"$1\"))"
}

test_a_target_that_failed_is_never_forgotten() {
    expect 0 "$KTOLL" run "${SCRIPTED[@]}" "${SCRIPTED_COMMAND[@]}" --rounds 3 --fail-above 20%

    mkdir bin
    printf '#!/bin/sh\necho "ssh: connect to host gone: No route to host" >&2\nexit 255\n' >bin/ssh
    chmod +x bin/ssh
    PATH=$PWD/bin:$PATH expect 1 "$KTOLL" run "${SCRIPTED[@]}" "${SCRIPTED_COMMAND[@]}" --rounds 3 \
        --target local --target ssh://gone.invalid --fail-above 20% -o r.ktoll --format json
    json_is '.gate.result == "undecided" and [.hosts[].finished] == [true, false]'
    undecided host-failed report r.ktoll
    expect 4 "$KTOLL" report r.ktoll --fail-above 2%
    undecided host-failed compare r.ktoll
    expect 5 "$KTOLL" report r.ktoll --format csv
    mv out r.csv
    undecided host-failed compare r.csv
}

test_a_guess_is_not_laundered_by_an_export() {
    printf '%s\n' 100 101 102 >a
    printf '%s\n' 80 81 82 >b
    undecided direction-assumed compare a b
    expect 0 "$KTOLL" compare a b --format csv
    mv out r.csv
    undecided direction-assumed compare r.csv
    expect 0 "$KTOLL" compare a b --lower-is-better --fail-above 20%
}

test_a_report_can_go_by_another_metric() {
    "$BUILD_DIR/tests/make_results" r.ktoll 2 30 2
    cksum r.ktoll >before
    expect 0 "$KTOLL" report r.ktoll --fail-above 12%
    expect 4 "$KTOLL" report r.ktoll --fail-above 12% --primary server_sys --brief
    has err "server_sys, chosen afterwards"
    expect 0 "$KTOLL" report r.ktoll --primary server_sys --format csv
    mv out r.csv
    expect 4 "$KTOLL" compare r.csv --fail-above 12%
    has out primary-afterwards
    expect 2 "$KTOLL" report r.ktoll --primary nothing
    has err "unknown metric 'nothing'"
    cksum r.ktoll | diff before -
}

run_tests
