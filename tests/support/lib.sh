# shellcheck shell=bash
# Sourced by the shell tests. A test file defines functions named test_*, then calls run_tests.
# Each runs in an empty folder of its own, with `set -e`. TEST_ONLY=pattern picks some.

set -uo pipefail

SOURCE_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD_DIR=${BUILD_DIR:-$SOURCE_DIR/build}
KTOLL=$BUILD_DIR/ktoll
DATA_DIR=${KTOLL_TEST_DATA:-$SOURCE_DIR/../shared/data}
export SOURCE_DIR BUILD_DIR KTOLL DATA_DIR

# The mark fails the case even from a subshell whose status is lost, such as a loop's list.
fail() {
    echo "FAILED: $*" >&2
    [ -z "${FAILURE_MARK:-}" ] || : >"$FAILURE_MARK"
    exit 1
}

# Skips with the reason; in CI, where everything must run, fails.
cannot_run() {
    [ -z "${CI:-}" ] || fail "cannot run in CI: $*"
    not_for_this_machine "$@"
}

# Skips with the reason, in CI too: for what no package can provide.
not_for_this_machine() {
    echo "skipped: $*"
    exit 77
}

need_program() {
    local program
    for program; do
        command -v "$program" >/dev/null || cannot_run "$program is not installed"
    done
}

need_data() {
    [ -d "$DATA_DIR" ] && return
    [ -z "${KTOLL_TEST_DATA:-}" ] || fail "KTOLL_TEST_DATA names $DATA_DIR, which is no folder"
    not_for_this_machine "the public data set is not at $DATA_DIR"
}

# expect STATUS COMMAND...: runs it, leaving its streams in the files `out` and `err`.
expect() {
    local wanted=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [ "$status" = "$wanted" ] || fail "exit status $status, not $wanted: $*"$'\n'"$(tail -n 30 out err)"
}

# Wrapped text counts as one line.
has() {
    [[ $(tr -s '[:space:]' ' ' <"$1") == *"$2"* ]] || fail "'$2' is not in $1:"$'\n'"$(tail -n 60 "$1")"
}

lacks() {
    [ -r "$1" ] || fail "there is no file $1"
    [[ $(tr -s '[:space:]' ' ' <"$1") != *"$2"* ]] || fail "'$2' is in $1:"$'\n'"$(tail -n 60 "$1")"
}

# json_is FILTER [FILE [JQ OPTION...]]: the file holds JSON, and the filter gives at least one result,
# none of them false or null. strict.jq redefines `all` and `any`, and adds `none`.
json_is() {
    local file=${2:-out}
    [ "$(jq -n "${@:3}" "$(<"$SOURCE_DIR/tests/support/strict.jq") [inputs | ($1
        )] | all" "$file" || echo error)" = true ] || fail "not true: $1"$'\n'"$(head -c 6000 "$file")"
}

# fell_back_since TEXT: the JSON report in `out` has only whole runs, for that reason.
fell_back_since() {
    json_is 'all(.comparisons[]; .turns == false)'
    json_is "any(.warnings[]; .code == \"slice-fallback\" and (.message | contains(\"$1\")))"
}

# some COMMAND...: its output, which must not be empty. For the list of a loop that checks things.
some() {
    "$@" | grep . || fail "nothing came from: $*"
}

# eventually SECONDS COMMAND...
eventually() {
    local deadline=$((SECONDS + $1))
    shift
    until "$@"; do
        [ "$SECONDS" -lt "$deadline" ] || fail "never became true: $*"
        sleep 0.02
    done
}

run_tests() {
    local name folder status passed=0 failed=0 skipped=0
    for name in $(compgen -A function test_); do
        [[ $name == *${TEST_ONLY:-}* ]] || continue
        folder=$(mktemp -d /var/tmp/test-ktoll-XXXXXX)
        FAILURE_MARK=$folder.failed
        (
            set -e
            cd "$folder"
            "$name"
        )
        status=$?
        [ ! -e "$FAILURE_MARK" ] || status=1
        rm -rf "$folder" "$FAILURE_MARK"
        case $status in
        0) passed=$((passed + 1)) && echo "ok $name" ;;
        77) skipped=$((skipped + 1)) && echo "skip $name" ;;
        *) failed=$((failed + 1)) && echo "not ok $name" ;;
        esac
    done
    [ "$failed" = 0 ] || exit 1
    [ "$passed" != 0 ] || [ "$skipped" = 0 ] || exit 77
    [ "$passed" != 0 ] || fail "no test ran"
}
