#!/usr/bin/env bash
# One failed boot of each kind that bench/failed-boots knows, by each method.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/hosts.sh
. "$(dirname "$0")/../support/hosts.sh"

test_every_kind_of_failure() {
    need_program qemu-system-x86_64 sqlite3
    unshare -rm true || cannot_run 'dracut is run in a user namespace'
    PATIENCE=200 "$SOURCE_DIR/bench/failed-boots" bench 14 || fail "$(tail bench/wrong-*/log)"
    [ "$(grep -c ' itself ' bench/tally)" = 12 ] || fail "$(cat bench/tally)"
    [ "$(grep -c ' hang .* reset ' bench/tally)" = 2 ] || fail "$(cat bench/tally)"
}

run_tests
