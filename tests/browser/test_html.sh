#!/usr/bin/env bash
# The HTML report in Chromium, which can resolve no name.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

chromium_run() {
    local flags=(--headless --disable-gpu --no-first-run --disable-background-networking
        --disable-component-update --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND'
        --user-data-dir="$PWD/profile")
    [ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
    HOME=$PWD timeout 120 chromium "${flags[@]}" "$@" 2>chromium.log ||
        fail "Chromium failed: $(tail -n 20 chromium.log)"
}

make_report() {
    need_program chromium
    "$BUILD_DIR/tests/make_results" run.ktoll 3 12 1 "$1"
    "$KTOLL" report run.ktoll --format html >report.html
}

test_layout_on_a_phone_a_desktop_and_in_the_dark() {
    local name='<i id="injected">a-very-long-name-that-has-no-blank-in-it-at-all</i>&amp;'
    make_report "$name"
    "$KTOLL" report run.ktoll --format json >report.json
    cp "$SOURCE_DIR/tests/browser/inspect.html" .
    chromium_run --allow-file-access-from-files --dump-dom "file://$PWD/inspect.html" >dom
    sed -n 's|.*<pre id="found">\([^<]*\)</pre>.*|\1|p' dom | base64 -d >out

    json_is 'length == 3 and all(.[]; .overflow <= 0 and .outside == 0)'
    json_is 'all(.[]; .fetches == 0 and .scripts == 0 and .injected == false)'
    json_is 'all(.[]; .leastContrast >= 4.5 and .leastFontPx >= 12)'
    json_is '.[0].paperLuminance > 0.9 and .[2].paperLuminance < 0.05'
    json_is 'all(.[]; .markers == ["#m0", "#m1"] and .curves == 2 and .trials == 3 * 12 * 4)'
    json_is '.[0].headings | contains(["Cost", "Samples in run order", "Why", "State", "To repeat it"])'
    # shellcheck disable=SC2016 # jq's variable
    json_is '.[0].first | startswith("Worst cost of 3: ") and contains(" for " + $name + " on threads=")' out --arg name "$name"
    # Read off the axis, the drawn intervals are those of the JSON report.
    # shellcheck disable=SC2016
    json_is '
        ($report[0] | [(.overall[], (.comparisons[] | select(.primary))).cost_ci_pct[]]) as $wanted
        | all(.[]; [.drawn, $wanted] | transpose | all(.[0] - .[1] | fabs < 0.1))' \
        out --slurpfile report report.json
}

test_print_keeps_every_column() {
    need_program pdftotext
    make_report ssbd
    chromium_run --no-pdf-header-footer --print-to-pdf=report.pdf "file://$PWD/report.html" >/dev/null
    pdftotext -layout report.pdf out
    has out "ssbd costs"
    has out "threads baseline ssbd ratio cost 95% interval verdict"
    has out "ktoll run --toggle ssbd --workload oltp"
}

run_tests
