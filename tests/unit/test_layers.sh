#!/usr/bin/env bash
# Includes point one way, as docs/architecture.md lists the layers.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

declare -A LEVEL=([base]=0 [protocol]=1 [model]=1 [kernel]=1 [agent]=2 [plugin]=2 [mitigation]=2
    [analysis]=2 [link]=2 [store]=3 [target]=3 [reader]=4 [import]=5 [workload]=5 [report]=5
    [spec]=6 [rounds]=7 [cli]=8)

test_a_folder_includes_only_lower_ones() {
    local file included from to count=0
    while IFS=: read -r file included; do
        from=${file%%/*} to=${included#*\"} to=${to%%/*}
        count=$((count + 1))
        [ "$from" != "$to" ] || continue
        if [ "$to" = agent ] || [ "${LEVEL[$to]}" -ge "${LEVEL[$from]}" ]; then
            fail "src/$file has $included"
        fi
    done < <(cd "$SOURCE_DIR/src" && grep -r '^#include "' -- *)
    [ $count -gt 100 ]
}

# A module is a source file with its header.
test_no_modules_include_each_other() {
    (cd "$SOURCE_DIR/src" && some grep -r '^#include "' -- *) |
        sed -E 's/\.[ch]:#include "/ /; s/\.h".*//' >includes
    expect 0 tsort includes
}

run_tests
