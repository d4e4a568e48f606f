#!/usr/bin/env bash
# The studies that need a machine to reboot, taken from the manual and the examples as they are
# written, and scaled down by the options that follow them.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/hosts.sh
. "$(dirname "$0")/../support/hosts.sh"

SMALL=(--ssh-config ssh_config --rounds 1 --trials 1 --settle 1ms --format json -o r.ktoll)

# Sets OLD and NEW to the releases of its kernels.
start_study_host() {
    [ -f /usr/src/linux-source-6.1.tar.xz ] || cannot_run 'linux-source-6.1 is not installed'
    HOST_FLAVOUR=studies start_hosts "$1"
    OLD=$(on "$1" uname -r)
    NEW=$(on "$1" ls /lib/modules/ | grep -vx "$OLD")
}

# every_case_was_measured METRIC VISITS CASES: each visit in a boot of its own.
every_case_was_measured() {
    local counts
    counts=$(query "SELECT count(DISTINCT boot_id), count(*) FROM visits JOIN samples ON
        visit = visits.id JOIN series ON series = series.id WHERE metric = '$1' AND value > 0")
    [ "$counts" = "$2|$(($2 * $3))" ] || fail "boots and samples of $1 are $counts"
}

test_the_database_guide() {
    local words
    start_study_host db1
    read -ra words < <(sed -n '/^ktoll run -o update.ktoll/,/[^\\]$/p' \
        "$SOURCE_DIR/docs/guides/database-update.md" | tr '\\\n' '  ' |
        sed -E "s/(old --kernel installed:)\S+/\1$OLD/; s/(new --kernel installed:)\S+/\1$NEW/
            s/threads=\S+/threads=1,2/; s/--rounds \S+//; s/-o \S+//; s/$/\n/")
    expect 0 "$KTOLL" "${words[@]:1}" "${SMALL[@]}" --param tables=1 --param rows=20000 --param time=1s
    every_case_was_measured tps 4 4
    json_is '[.comparisons[] | select(.primary) | .variant] == ["new", "new", "new", "new"]'
    json_is '[.variants[].verification] == ["verified", "verified"]'
    is_as_found db1
    expect 0 "$KTOLL" report r.ktoll --threshold 2% --format html
    has out "$OLD"
    has out "$NEW"
}

test_lio() {
    start_study_host db1
    expect 0 "$KTOLL" run "$SOURCE_DIR/examples/lio-pachot.yaml" --allow-reboot "${SMALL[@]}" \
        --param sessions=1,2 --param scale=1M --param time=250ms
    every_case_was_measured logical_reads 6 2
    json_is '[.variants[].proofs[] | select(.via == "expect") | [.wanted, .verified]]
        == [["on", true], ["off", true], ["off", true]]'
    json_is 'any(.variants[2].proofs[]; .switch == "nospectre_v2" and .verified)'
    is_as_found db1
}

# No packaged kernel has SLAB_VIRTUAL, so two releases stand in, with an option that only one has.
test_kbuild() {
    start_study_host skylake
    mkdir n y
    cp "$("$SOURCE_DIR/scripts/fetch-kernels" 6.1)"/boot/vmlinuz-* n/bzImage
    cp "$("$SOURCE_DIR/scripts/fetch-kernels" 6.12)"/boot/vmlinuz-* y/bzImage
    sed 's/CONFIG_SLAB_VIRTUAL/CONFIG_PER_VMA_LOCK/' "$SOURCE_DIR/examples/kbuild-slab-virtual.yaml" \
        >study.yaml
    expect 0 "$KTOLL" run study.yaml --allow-reboot "${SMALL[@]}" --target ssh://root@skylake \
        --warmup 0 --param config=allnoconfig --param goal=archscripts
    every_case_was_measured wall 4 1
    json_is '[.variants[].verification] == ["verified", "verified"]'
    is_as_found skylake
}

run_tests
