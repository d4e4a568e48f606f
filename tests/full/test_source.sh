#!/usr/bin/env bash
# Kernels built from Debian's source. The cases share ktoll's cache, so only the first builds much.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/hosts.sh
. "$(dirname "$0")/../support/hosts.sh"

COUNTED=(--target qemu --accel icount --memory 256M --warmup 0 --workload probes)

need_tree() {
    [ "$(uname -m)" = x86_64 ] || cannot_run "the guests are x86-64"
    need_program qemu-system-x86_64 git flex bison bc jq
    TREE=$("$SOURCE_DIR/tests/support/kernel-history") || cannot_run "linux-source-6.1 is not installed"
}

commit() {
    git -C "$TREE" rev-parse "$1"
}

test_an_option_goes_from_the_tree_to_the_mail() {
    need_tree
    expect 0 "$KTOLL" run --source "$TREE" --toggle CONFIG_SLAB_FREELIST_HARDENED "${COUNTED[@]}" \
        --param probe=pipe-create --rounds 3 --profile --format lkml --brief -o r.ktoll
    [[ $(wc -l <out) -le 20 && $(wc -L <out) -le 72 ]] || fail "too large: $(cat out)"
    has out "Top functions"
    lacks out "$HOME"
    expect 0 "$KTOLL" report r.ktoll --format json
    json_is 'all(.variants[]; .verification == "verified" and any(.proofs[]; .subject | startswith("CONFIG_")))'
    json_is 'all(.comparisons[]; .verdict == "slower")'
    json_is '.profiles[0].functions[0].name | test("kmem_cache|kfree|kmalloc|slab")'
    [ -z "$(git -C "$TREE" status --porcelain --ignored)" ] || fail "the tree has changed"
}

test_the_default_base_is_like_a_production_kernel() {
    local option wanted=()
    need_tree
    for option in CC_OPTIMIZE_FOR_PERFORMANCE SLUB SMP JUMP_LABEL PAGE_TABLE_ISOLATION RETPOLINE \
        RANDOMIZE_BASE KALLSYMS; do
        wanted+=(--expect "CONFIG_$option=y")
    done
    expect 0 "$KTOLL" run --source "$TREE" "${wanted[@]}" "${COUNTED[@]}" --param probe=syscall --rounds 1
}

test_an_option_that_does_not_hold_names_its_cause() {
    need_tree
    expect 2 "$KTOLL" run --source "$TREE" --toggle CONFIG_KASAN_VMALLOC "${COUNTED[@]}"
    has err "KASAN [=n]"
    lacks err Building
    expect 2 "$KTOLL" run --source "$TREE" --kconfig CONFIG_PERF_EVENTS=n "${COUNTED[@]}"
    has err "selected by CONFIG_X86"
    expect 0 "$KTOLL" run --source "$TREE" --toggle CONFIG_KFENCE "${COUNTED[@]}" --dry-run
    has err "CONFIG_KFENCE_SAMPLE_INTERVAL: n -> 100"
}

test_a_planted_loop_leads_the_profile() {
    need_tree
    git -C "$TREE" format-patch -1 --stdout c11 >slow.patch
    expect 0 "$KTOLL" run --source "$TREE" "${COUNTED[@]}" --param probe=syscall --rounds 3 --profile \
        --format json --variant before --variant after --patch slow.patch
    json_is '.profiles[0].functions | length == 1 and .[0].name == "__task_pid_nr_ns"'
    json_is '.profiles[0].functions[0].difference / 1001 | . > 0.95 and . < 1.05'
}

test_twins_name_no_function() {
    need_tree
    expect 0 "$KTOLL" run --source "$TREE" "${COUNTED[@]}" --param probe=pipe-create,page-fault,fork-exec \
        --rounds 3 --profile --format json --variant a --variant b
    json_is '(.profiles | length) == 3 and all(.profiles[]; .functions == [])'
    json_is 'none(.warnings[]; .code == "profile-off-count")'
}

test_a_patch_that_is_not_built_is_told_of() {
    need_tree
    printf -- '--- /dev/null\n+++ b/drivers/gpu/unused.c\n@@ -0,0 +1 @@\n+int unused;\n' >idle.patch
    expect 0 "$KTOLL" run --source "$TREE" "${COUNTED[@]}" --param probe=syscall --rounds 1 \
        --variant before --variant after --patch idle.patch
    has out "compiled to the same code"
}

# shellcheck disable=SC2016
test_layouts_are_dealt_to_rounds() {
    local place=(--primary wall --metric 'place:lower=place ([0-9]+)' -- bash -c
        'set -- $(grep -E " (_stext|tcp_sendmsg)$" /proc/kallsyms); echo "place $((0x$4 - 0x$1))"')
    local timed=(--target qemu --accel tcg --memory 256M --warmup 0 --trials 1 --format json)
    need_tree
    expect 0 "$KTOLL" run --source "$TREE" "${timed[@]}" --layouts 3 --rounds 4 -o r.ktoll \
        --variant a --variant b --rev c1 "${place[@]}"
    json_is 'all(.comparisons[]; .rounds == 3 and .baseline_stats.n == 8)'
    json_is 'all(.variants[]; .verification == "verified")'
    json_is 'none(.warnings[]; .code == "one-layout" or .code == "state-changed")'
    [ "$(query "SELECT count(DISTINCT value), count(DISTINCT value || variant || ((round - 1) % 3))
        FROM samples JOIN visits ON visit = visits.id JOIN series ON series = series.id
        WHERE metric = 'place'")" = "6|6" ] || fail "the layouts are not six, each in its own rounds"
    expect 0 "$KTOLL" run --source "$TREE" "${timed[@]}" --rounds 1 --variant a --variant b --rev c1 -- true
    json_is 'any(.warnings[]; .code == "one-layout")'
    lacks err Building
}

test_a_bisection_outlasts_a_kill_and_a_commit_that_does_not_build() {
    need_tree
    "$KTOLL" bisect --source "$TREE" --good c0 --bad c16 --fail-above 2% "${COUNTED[@]}" \
        --param probe=syscall --rounds 3 -o hunt >first 2>&1 &
    eventually 1800 grep -q '^Step 3' first
    kill -KILL $!
    wait $! || true
    expect 0 "$KTOLL" resume hunt --format json
    json_is ".bisect | .commit == \"$(commit c11)\" and .confirmed"
    json_is 'any(.bisect.steps[]; .result == "skip" and (.reason | contains("#error planted")))'
    json_is ".baseline == \"parent\" and any(.variants[0].proofs[]; .wanted == \"$(commit c10 | cut -c 1-12)\")"
    [ ! -e "$TREE/.git/BISECT_LOG" ] || fail "it bisected in the user's repository"
    expect 0 "$KTOLL" resume hunt
    has out 'The first bad commit is'
}

# c12 is the only middle of this range. In a wider one git breaks ties by hash, and may pass it by.
test_a_bisection_skips_a_commit_that_does_not_boot() {
    need_tree
    expect 0 "$KTOLL" bisect --source "$TREE" --good c10 --bad c14 --fail-above 2% "${COUNTED[@]}" \
        --param probe=syscall --rounds 3 --format json
    json_is ".bisect | .commit == \"$(commit c11)\" and .confirmed"
    json_is 'any(.bisect.steps[]; .result == "skip" and (.reason | contains("not syncing: planted")))'
}

test_ends_that_do_not_differ_name_no_commit() {
    need_tree
    expect 5 "$KTOLL" bisect --source "$TREE" --good c0 --bad c1 --fail-above 2% "${COUNTED[@]}" \
        --param probe=syscall --rounds 3 --format json
    json_is '.bisect | .commit == null and [.steps[].result] == ["good"]'
}

test_built_modules_reach_a_guest_and_a_host() {
    need_tree
    local built=(--source "$TREE" --kconfig CONFIG_VIRTIO_BLK=m --kconfig CONFIG_VIRTIO_BALLOON=m)
    expect 0 "$KTOLL" run "${built[@]}" --target qemu --accel tcg --rounds 1 --trials 1 \
        -- grep -q virtio_blk /proc/modules
    start_hosts a
    on a sudo sh -e <<'END'
printf 'MODULES=list\nCOMPRESS=gzip\nCOMPRESSLEVEL=1\nBUSYBOX=n\n' >/etc/initramfs-tools/initramfs.conf
echo virtio_blk >/etc/initramfs-tools/modules
END
    expect 0 "$KTOLL" run "${built[@]}" --target ssh://a "${QUICK[@]}" --allow-reboot --boot grub \
        --append net.ifnames=0 -- sh -c 'sudo modprobe virtio_balloon && uname -r >>/srv/releases'
    each_visit_had_a_boot 2
    [[ $(on a sort -u /srv/releases) == *-ktoll ]] || fail "it did not run the built kernel"
    is_as_found a
}

run_tests
