#!/usr/bin/env bash
# seccomp_args, landlock, core_sched and shstk on this machine.
# shellcheck disable=SC2016
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/switches.sh
. "$(dirname "$0")/../support/switches.sh"

ONCE=(--rounds 1 --trials 1 --warmup 0 --slice off --count off)
# A server with a child, which is all that ktoll looks at.
SERVER=(--server 'sleep 100 & touch {dir}/up; wait' --ready 'test -e {dir}/up')

need_landlock() {
    "$KTOLL" status --format json | jq -e '.mitigations.landlock.state == "opt-in"' \
        >/dev/null || not_for_this_machine "this kernel lacks Landlock; full/test_sandboxes.sh runs it"
}

# deny ACTION CALL...: a profile that allows all else.
deny() {
    jq -n --arg action "SCMP_ACT_$1" '{defaultAction: "SCMP_ACT_ALLOW",
        syscalls: [{names: $ARGS.positional, action: $action}]}' --args "${@:2}"
}

# proved VARIANT ID STATE
proved() {
    json_is 'any(.variants[] | select(.name == $v) | .proofs[];
        .subject == $id and .wanted == $state and .verified)' out --arg v "$1" --arg id "$2" --arg state "$3"
}

test_filters_add_up_and_are_told_apart() {
    need_seccomp
    expect 0 "$KTOLL" run "${ONCE[@]}" --format json --toggle seccomp,seccomp_args \
        --variant both --set seccomp=on --set seccomp_args=on \
        -- sh -c 'grep Seccomp_filters /proc/self/status >{variant}'
    [ "$(cut -f 2 baseline seccomp seccomp_args both | xargs)" = '0 1 1 2' ] || fail "$(tail ./*)"
    proved seccomp seccomp_args off
    proved seccomp_args seccomp off
    proved both seccomp on
    proved both seccomp_args on
    has out 'reads the arguments of clone, personality, socket'
}

test_the_own_profile_reads_arguments() {
    expect 0 "$KTOLL" run "${ONCE[@]}" --toggle seccomp_args \
        -- sh -c 'setarch -R true && { setarch -Z true || touch {variant}; }'
    [ -e seccomp_args ] || fail "an odd personality was allowed"
    [ ! -e baseline ] || fail "the baseline was filtered"
}

test_it_can_be_toggled_in_a_container() {
    run_inside seccomp=on --toggle seccomp_args
    has status 0
    has inner 'seccomp_args on verified'
    has inner 'seccomp_args off verified'
}

test_landlock_holds_and_denies_no_work_with_files() {
    need_landlock
    expect 0 "$KTOLL" run "${ONCE[@]}" --format json --toggle landlock --set seccomp_args=on -- sh -ec '
        readlink /proc/$PPID/exe || touch {variant}
        cd {dir}; mkdir a b; echo x >a/f; ln a/f b/g; ln -s f a/s; mkfifo p; : >a/f; rm -r a b p
        echo x >/dev/stdout'
    [ -e landlock ] || fail "no rule set was in force"
    [ ! -e baseline ] || fail "the baseline was restricted"
    proved baseline landlock off
    proved landlock landlock on
}

test_a_server_is_verified() {
    need_landlock
    expect 0 "$KTOLL" run "${ONCE[@]}" --format json --toggle landlock,seccomp_args "${SERVER[@]}" -- true
    proved landlock landlock on
    proved landlock seccomp_args off
    proved seccomp_args seccomp_args on
}

test_a_denied_call_is_named() {
    deny ERRNO mkdir mkdirat >errno.json
    deny KILL_PROCESS mkdir mkdirat getppid >kill.json
    local run=("$KTOLL" run "${ONCE[@]}" --toggle seccomp_args) said='denies calls that the workload makes:'
    expect 1 "${run[@]}" --seccomp-profile errno.json -- mkdir -p '{dir}/a'
    has err "$said mkdir"
    expect 1 "${run[@]}" --seccomp-profile kill.json --workload probes --param probe=syscall
    has err "$said getppid."
    expect 1 "${run[@]}" --seccomp-profile errno.json --ready 'test -e {dir}/up' \
        --server 'mkdir {dir}/up && sleep 100' -- true
    has err "$said mkdir"
    expect 1 "$KTOLL" run "${ONCE[@]}" --seccomp-profile errno.json -- false
    lacks err "$said"
    deny ERRNO execve >exec.json
    expect 2 "${run[@]}" --seccomp-profile exec.json -- true
    has err 'denies execve'
}

test_a_denied_call_that_goes_unnoticed_is_a_warning() {
    deny ERRNO mkdir mkdirat >p.json
    expect 0 "$KTOLL" run "${ONCE[@]}" --warmup 1 --format json --toggle seccomp_args \
        --seccomp-profile p.json -- sh -c 'mkdir {dir}/a || true'
    json_is 'any(.warnings[]; .code == "seccomp-denied" and (.message | contains("makes: mkdir")))'
}

test_a_profile_does_not_reach_what_ktoll_itself_calls() {
    deny KILL_PROCESS ptrace perf_event_open prctl getpid >p.json
    expect 0 "$KTOLL" run "${ONCE[@]}" --count always --format json --toggle seccomp_args \
        --seccomp-profile p.json -- true
    json_is 'any(.comparisons[]; .metric == "syscalls")'
}

test_a_resume_keeps_the_profile() {
    deny ERRNO mkdir mkdirat >p.json
    expect 1 "$KTOLL" run "${ONCE[@]}" --rounds 2 -o r.ktoll --variant a --variant b --seccomp-profile p.json \
        -- sh -c 'echo >>runs; mkdir -p made/{variant}; [ -e go ] || [ "$(wc -l <runs)" -lt 5 ]'
    rm p.json
    touch go
    expect 0 "$KTOLL" resume r.ktoll --format json
    proved b seccomp_args on
    [ "$(ls made)" = a ] || fail "made: $(ls made)"
}

test_a_bad_profile_is_refused_at_once() {
    echo '{"defaultAction": "SCMP_ACT_ALLOW", "syscall": []}' >p.json
    expect 2 "$KTOLL" run --seccomp-profile p.json -- true
    has err "unknown key 'syscall'"
    expect 2 "$KTOLL" run --seccomp-profile p.json --set seccomp_args=off -- true
    has err 'no variant uses'
}

test_a_cookie_is_read_from_every_thread() {
    need_seccomp
    local pretend=$BUILD_DIR/tests/pretend_cookies run=("$KTOLL" run "${ONCE[@]}" --toggle core_sched)
    expect 0 "$pretend" inherited "${run[@]}" --format json --slice 20ms -- true
    proved baseline core_sched off
    proved core_sched core_sched on
    fell_back_since 'core-scheduling cookie'
    expect 0 "$pretend" inherited "${run[@]}" --format json "${SERVER[@]}" -- true
    proved core_sched core_sched on
    expect 3 "$pretend" first-only "${run[@]}" "${SERVER[@]}" -- true
    has err 'core_sched should be on in the measured process, but is not (Core_Cookie: 0)'
    expect 0 "$pretend" inherited "$KTOLL" run "${ONCE[@]}" --set core_sched=on \
        -- sh -c '[ -e live ] || "$0" status --pid $$ --format json >live' "$KTOLL"
    json_is 'any(.process.pays_for[]; .id == "core_sched")' live
}

test_what_cannot_exist_is_refused_with_the_reason() {
    if [ "$(cat /sys/devices/system/cpu/smt/active)" = 1 ] || grep -q user_shstk /proc/cpuinfo; then
        not_for_this_machine "this machine has SMT or shadow stacks"
    fi
    expect 3 "$KTOLL" run --toggle core_sched -- touch ran
    has err SMT
    expect 3 "$KTOLL" run --toggle shstk -- touch ran
    has err user_shstk
    [ ! -e ran ] || fail "the workload ran"
}

test_the_users_tunables_survive_shstk() {
    [ "$(uname -m)" = x86_64 ] || not_for_this_machine "shadow stacks are x86's"
    expect 0 "$KTOLL" run "${ONCE[@]}" --set shstk=off \
        --env GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2:glibc.malloc.perturb=1:glibc.cpu.x86_shstk=on \
        -- sh -c 'printenv GLIBC_TUNABLES >seen'
    has seen glibc.malloc.perturb=1:glibc.cpu.hwcaps=-AVX2,-SHSTK:glibc.cpu.x86_shstk=off
}

run_tests
