#!/usr/bin/env bash
# The guest tests that are too slow for every commit.
# shellcheck source=../support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/kernels.sh
source "$SOURCE_DIR/tests/support/kernels.sh"

test_identical_variants_agree_and_hardening_shows() {
    need_guest 6.1
    # Little memory, since init_on_free clears all of it at boot.
    expect 0 "$KTOLL" run --target qemu --accel icount --memory 192M --kernel "$KERNEL_IMAGE" \
        --rounds 1 --trials 5 --warmup 0 --format json --workload probes --param probe=pipe-create \
        --variant plain --variant same --variant wiped --set init_on_free=on
    json_is '.basis == "instructions" and all(.comparisons[]; .metric == "instructions")'
    json_is '.comparisons[] | select(.variant == "same") | .cost_pct | fabs < 0.2'
    json_is '.comparisons[] | select(.variant == "wiped") | .cost_pct > 5'
}

test_a_count_never_calls_pti_negligible() {
    need_guest 6.1
    expect 0 "$KTOLL" run --target qemu --accel icount --memory 192M --kernel "$KERNEL_IMAGE" \
        --cpu-model Haswell --toggle pti --rounds 3 --trials 1 --warmup 0 --threshold 50% \
        -o results.ktoll --workload probes --param probe=pipe-create
    has out "instructions"
    has out "cannot see"
    expect 0 "$KTOLL" report results.ktoll --format json
    json_is '[.comparisons[] | select(.primary)] | length == 1 and
             all(.metric == "instructions" and .cost_ci_pct[1] < 50 and .verdict != "negligible")'
}

# The other way round from the test that every commit runs.
test_appended_parameters_on_each_kernel() {
    need_kernel 6.1
    local older=$KERNEL_IMAGE
    need_guest 6.12
    expect 0 "${RUN_GUEST[@]}" --cpu-model Haswell --format json \
        --variant default --expect pti=on --variant nopti --append nopti \
        --variant off --kernel "$older" --append mitigations=off \
        --variant pti --kernel "$older" --append 'mitigations=off pti=on' --expect pti=on \
        --metric 'pti:lower=pti (\S+)' --primary wall \
        -- sh -c 'printf "pti "; grep -c -w pti /proc/cpuinfo || :'
    json_is 'all(.variants[]; .verification == "verified")'
    json_is '[.comparisons[] | select(.metric == "pti") | .variant_stats.mean] == [0, 0, 1]'
}

test_variants_in_one_state_may_differ_by_environment() {
    need_guest 6.1
    local variants=(--variant a --variant b --append nopti) # this CPU has no PTI to lose
    expect 3 "${RUN_GUEST[@]}" "${variants[@]}" -- true
    has err "same state"
    rm -f results.ktoll*
    expect 0 "${RUN_GUEST[@]}" "${variants[@]}" --env MALLOC_ARENA_MAX=1 -- true
}

test_a_configuration_without_a_rebuild_is_caught() {
    need_guest 6.1
    mkdir n y
    cp "$KERNEL_IMAGE" n/bzImage
    cp "$KERNEL_IMAGE" y/bzImage
    cp "$KERNEL_CONFIG" n/.config
    echo CONFIG_SLAB_VIRTUAL=y | cat "$KERNEL_CONFIG" - >y/.config
    expect 3 "${RUN_GUEST[@]}" --modules "$KERNEL_MODULES" --variant n --kernel n/bzImage \
        --variant y --kernel y/bzImage --expect CONFIG_SLAB_VIRTUAL=y -- true
    has err "differ in CONFIG_SLAB_VIRTUAL"
}

test_the_files_of_a_run_on_the_host_stay_in_view() {
    need_guest 6.1
    "$KTOLL" run --rounds 1 -o host.ktoll -- sh -c 'echo {dir} >where; exec sleep 900' >host.log 2>&1 &
    # shellcheck disable=SC2064 # that process
    trap "kill $!" EXIT
    eventually 60 test -s where
    expect 0 "${RUN_GUEST[@]}" -- test -d "$(<where)"
}

test_knobs_that_are_hard_to_restore() {
    need_guest 6.12
    expect_healthy_guests awkward_knobs "${RUN_GUEST[@]}"
}

test_oltp_runs_with_a_process_switch() {
    need_guest 6.1
    need_program sysbench mariadb
    expect 0 "${RUN_GUEST[@]/#512M/1G}" --format json --toggle seccomp --workload oltp \
        --param test=oltp_point_select --param threads=1 --param tables=1 --param rows=200 \
        --param transport=tcp --param time=1s
    json_is 'all(.variants[]; .verification == "verified")'
    json_is '.comparisons[] | select(.metric == "tps") | .variant_stats.min > 0'
}

test_lio_runs() {
    need_guest 6.12
    need_program psql
    expect 0 "${RUN_GUEST[@]/#512M/1G}" --format csv --workload lio --param sessions=1 \
        --param scale=2M --param time=1s
    grep -q ',logical_reads,.*,[1-9][^,]*$' out || fail "no reads: $(cat out)"
}

test_a_knob_is_a_variant() {
    need_guest 6.1
    expect 0 "${RUN_GUEST[@]}" --format json --variant soft --variant hard \
        --allow-knobs --knob net.core.bpf_jit_harden=2 --metric 'knob:lower=([0-9]+)' --primary wall \
        -- cat /proc/sys/net/core/bpf_jit_harden
    json_is '.comparisons[] | select(.metric == "knob") | .baseline_stats.max == 0 and .variant_stats.min == 2'
}

test_a_parameter_without_a_read_back_is_usable_and_unverified() {
    need_guest 6.1
    expect 0 "${RUN_GUEST[@]}" --format json --variant default \
        --variant patched --append my_patch.enable=1 -- true
    json_is '.variants[1].verification == "unverified"'
}

test_9p_and_a_kernel_with_ext4_as_a_module() {
    need_guest 6.1-generic
    KTOLL_VIRTIOFSD=none expect_healthy_guests "files no_network" "${RUN_GUEST[@]}"
}

test_an_ordinary_user_gets_a_read_only_host() {
    local as_user=()
    need_guest 6.12
    if [ "$(id -u)" = 0 ]; then
        mkdir -p copy/tests copy/build
        cp -r "$SOURCE_DIR/tests/support" copy/tests
        cp "$KTOLL" "$BUILD_DIR/ktoll-agent" copy/build
        cp -r "$KERNEL_TREE" copy/kernel
        : >given
        chown -R 12345 .
        SOURCE_DIR=$PWD/copy
        RUN_GUEST=("$PWD/copy/build/ktoll" "${RUN_GUEST[@]:1}")
        RUN_GUEST=("${RUN_GUEST[@]/#$KERNEL_TREE/$PWD/copy/kernel}")
        as_user=(setpriv --reuid 12345 --regid 12345 --clear-groups env PATH=/usr/bin:/bin)
    fi
    expect_healthy_guests "files host_refuses_writes" "${as_user[@]}" "${RUN_GUEST[@]}"
}

test_network_cpus_and_scratch_folder() {
    need_guest 6.1
    [ "$(nproc)" -ge 2 ] || cannot_run "two CPUs are needed"
    local controller qemu cpus
    cpus=$(awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
    "${RUN_GUEST[@]}" --network --pin-vcpus "$cpus" --disk 64M --scratch "$PWD/disks" -- sh -ec "
        grep -q '^eth0.00000000.0202000A' /proc/net/route
        [ \$(nproc) = $(nproc) ]
        df '{dir}' | grep -q '^/dev/vda *[3-6][0-9]\{4\} '" >out 2>err &
    controller=$!
    until qemu=$(pgrep -P "$controller" qemu-system) &&
        [ "$(cat /proc/"$qemu"/task/*/status | grep -c -E '^Cpus_allowed_list:\s[0-9]+$')" = "$(nproc)" ]; do
        kill -0 "$controller" || fail "the vCPUs were never pinned: $(cat err)"
        sleep 0.1
    done
    wait "$controller" || fail "$(cat err)"
    [ -z "$(ls -A disks)" ] || fail "the scratch disk was left behind"
}

test_missing_modules_are_named() {
    need_guest 6.1
    cp "$KERNEL_IMAGE" lonely
    mkdir empty
    expect 1 "${RUN_GUEST[@]/#$KERNEL_IMAGE/lonely}" --modules empty -- true
    has err "CONFIG_VIRTIO_CONSOLE"
    has err "--modules"
}

test_a_kernel_that_hangs_shows_its_console() {
    need_guest 6.1
    expect 1 "${RUN_GUEST[@]}" --boot-timeout 30s --append 'rdinit=/none root=/dev/none rootwait' -- true
    has err "did not come up within 30 s"
    has err "Waiting for root device"
}

test_kvm_works_or_names_the_other_modes() {
    need_guest 6.1
    if "${RUN_GUEST[@]/#tcg/kvm}" --format json -- true >out 2>err; then
        json_is '.basis == "hardware"'
    else
        has err "--accel tcg"
        has err "--accel icount"
    fi
}

# QEMU is found only under RHEL's name, and is given KVM's command line with the CPU emulated.
test_the_options_of_kvm_boot_a_guest() {
    local program
    need_guest 6.1
    unshare -rm true || cannot_run 'a stand-in for /dev/kvm needs a user namespace'
    mkdir bin dev
    for program in mke2fs true; do ln -s "$(PATH=$PATH:/sbin type -P $program)" bin; done
    cat >bin/qemu-kvm <<END
#!$BASH
echo "\$*" >"$PWD/options"
for word; do
    case \$word in kvm) word=tcg ;; host) word=max,la57=off ;; esac
    words+=("\$word")
done
exec $(type -P qemu-system-x86_64) "\${words[@]}"
END
    chmod +x bin/qemu-kvm
    # shellcheck disable=SC2016
    expect 0 unshare -rm sh -ec 'mount --rbind /dev dev; mount -t tmpfs none /dev
        ln -s "$PWD"/dev/* /dev; rm -f /dev/kvm; : >/dev/kvm; PATH=$PWD/bin exec "$@"' sh \
        "${RUN_GUEST[@]/#tcg/kvm}" --boot-timeout 3m --format json -- true
    has options '-accel kvm -cpu host -smp 2'
    has options 'cache=none'
    if grep -q '\[never\]' /sys/kernel/mm/transparent_hugepage/shmem_enabled; then
        json_is 'any(.warnings[]; .code == "small-pages")'
    fi
}

run_tests
