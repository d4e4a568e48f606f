# shellcheck shell=bash
# For tests that need a process switch, which not every machine offers.

SUBJECT=$BUILD_DIR/tests/subject
export SUBJECT

need_seccomp() {
    grep -q '^Seccomp:.0' /proc/self/status || cannot_run "a seccomp filter is inherited here"
}

has_speculation_switches() {
    grep -q 'Speculation_Store_Bypass:.*thread vulnerable' /proc/self/status &&
        grep -q 'SpeculationIndirectBranch:.*conditional enabled' /proc/self/status
}

# Many cloud CPUs hide both controls. Such a test still runs in CI: in a guest, where it may not skip.
need_speculation_switches() {
    ! has_speculation_switches || return 0
    [ -z "${SWITCHES_PROMISED:-}" ] || fail "the guest lacks the ssbd or the ibpb switch"
    not_for_this_machine "this CPU has no ssbd and ibpb switches; guest/test_speculation.sh runs this test"
}

# run_inside SETTING OPTION...: a run that inherits the setting from an outer ktoll, as from a
# container. Leaves its output in `inner` and its exit status in `status`.
run_inside() {
    local setting=$1
    shift
    # shellcheck disable=SC2016
    expect 0 "$KTOLL" run --set "$setting" --rounds 1 --warmup 0 --trials 1 --slice off -- sh -c \
        'cd "$0" && { [ -e status ] || { "$@" >inner 2>&1; echo $? >status; }; }' \
        "$PWD" "$KTOLL" run --rounds 1 --warmup 0 --trials 1 "$@" -- true
}
