#!/usr/bin/env bash
# ssh:// with a stand-in for ssh that starts a shell here. So no run in this file may be given
# --allow-reboot or --allow-knobs: those belong to the tests with guests.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

BRIEF=(--rounds 1 --trials 1 --warmup 0 --slice off --format json)

# It notes its arguments, prints as a careless login does, and knows no host called "down".
use_stand_in() {
    cat >ssh <<'END'
#!/bin/sh
echo "$@" >>calls
case $* in *' down '*) echo 'ssh: connect to host down: No route to host' >&2; exit 255 ;; esac
printf 'Welcome\033[2J'
PATH=$PWD/bin:$PATH exec sh
END
    chmod +x ssh
    export KTOLL_SSH=$PWD/ssh
}

test_arguments_arrive_byte_for_byte() {
    # shellcheck disable=SC2016
    local words=('' ' a  b ' '$(x) `y` *' $'\'"\\\n\t\xff' '!x;&|')
    use_stand_in
    # shellcheck disable=SC2016
    expect 0 "$KTOLL" run --target 'ssh://me@box:2222#db' "${BRIEF[@]}" --variant a --variant b \
        -- sh -c 'printf "%s\0" "$@" >seen; readlink /proc/$PPID/exe >agent; umask >mask' sh "${words[@]}"
    printf '%s\0' "${words[@]}" | cmp - seen
    umask | cmp - mask
    has calls '-l me -p 2222 -- box'
    lacks calls StrictHostKeyChecking
    json_is 'all(.comparisons[]; .host == "db")'
    has agent /ktoll-host-
    [ ! -e "$(dirname "$(cat agent)")" ] || fail 'the private folder is left'
}

test_a_seccomp_profile_reaches_the_host() {
    use_stand_in
    echo '{"defaultAction": "SCMP_ACT_ALLOW",
        "syscalls": [{"names": ["mkdir", "mkdirat"], "action": "SCMP_ACT_ERRNO"}]}' >p.json
    expect 1 "$KTOLL" run --target ssh://box "${BRIEF[@]}" --seccomp-profile p.json -- mkdir a
    has err 'denies calls that the workload makes: mkdir'
}

test_a_recipe_runs_on_the_host() {
    use_stand_in
    mkdir bin
    printf '%s\n' '#!/bin/sh' 'echo rate 42' >bin/only-there
    chmod +x bin/only-there
    printf '%s\n' 'needs: {only-there: it}' 'client: only-there' "metrics: {rate: {higher: 'rate (.+)'}}" >r.yaml
    expect 1 "$KTOLL" run "${BRIEF[@]}" --workload r.yaml
    expect 0 "$KTOLL" run --target ssh://box "${BRIEF[@]}" --workload r.yaml
    json_is 'any(.summaries[]; .primary and .stats.mean == 42)'
}

test_a_host_that_fails_does_not_stop_the_rest() {
    use_stand_in
    expect 1 "$KTOLL" run --target ssh://down --target ssh://up "${BRIEF[@]}" -o r.ktoll \
        --variant a --variant b -- true
    has err 'No route to host'
    expect 0 "$KTOLL" report r.ktoll --format json
    json_is '[.comparisons[] | select(.primary) | .host] == ["up"]'
}

test_two_ways_to_one_machine_are_refused() {
    use_stand_in
    expect 2 "$KTOLL" run --target local --target ssh://down --target ssh://box "${BRIEF[@]}" \
        -o r.ktoll -- touch ran
    has err "'local' and 'ssh://box' are one machine"
    # Both addresses now lead to a machine that is not this one.
    sed -i 's/PATH=.* exec sh/sed -u "s,read -r boot <[^;]*,boot=elsewhere," | sh/' ssh
    expect 2 "$KTOLL" run --target local --target ssh://box --target ssh://alias "${BRIEF[@]}" \
        -o r.ktoll -- touch ran
    has err "'ssh://box' and 'ssh://alias' are one machine"
    if [ -e ran ] || [ -e r.ktoll ]; then fail 'it began to measure'; fi
}

test_another_architecture_needs_its_own_agent() {
    use_stand_in
    mkdir bin
    printf '#!/bin/sh\necho Linux s390x\n' >bin/uname
    chmod +x bin/uname
    expect 1 "$KTOLL" run --target ssh://box "${BRIEF[@]}" -- true
    has err 'ktoll-agent-s390x'
}

test_status_of_a_host() {
    use_stand_in
    expect 0 "$KTOLL" status --format json
    mv out here
    expect 0 "$KTOLL" status --target ssh://box --format json
    has calls '-- box'
    diff <(jq .vulnerabilities here) <(jq .vulnerabilities out)
}

test_a_boot_needs_leave() {
    use_stand_in
    expect 3 "$KTOLL" run --target ssh://box "${BRIEF[@]}" --variant a --append nopti -- true
    has err --allow-reboot
}

test_bad_input_is_refused_before_connecting() {
    use_stand_in
    expect 2 "$KTOLL" run --target ssh://box:http -- true
    has err 'the port is not a number'
    echo 'not a kernel' >image
    expect 2 "$KTOLL" run --target ssh://box --boot manual --variant a --kernel image --modules . \
        -- true
    has err 'names its release'
    [ ! -e calls ] || fail 'it connected'
}

test_a_dry_run_finds_a_kernel_missing() {
    local target dry=("$KTOLL" run --dry-run --boot manual --variant a --variant b)
    use_stand_in
    for target in local ssh://box; do
        expect 2 "${dry[@]}" --target $target --kernel absent -- true
        has err "variant 'b'"
        has err "/absent'"
        expect 2 "${dry[@]}" --target $target --initrd absent -- true
        expect 3 "${dry[@]}" --target $target --kernel installed:0.1 -- true
        has err 'the kernel 0.1 is in neither'
        expect 0 "${dry[@]}" --target $target --kernel ssh -- true
    done
    expect 2 "$KTOLL" run --dry-run --target qemu --accel tcg --kernel absent -- true
    has err "/absent'"
}

test_this_machine_is_only_rebooted_by_hand() {
    expect 2 "$KTOLL" run --boot kexec --variant a --append nopti -- touch ran
    has err '--boot manual'
    expect 6 "$KTOLL" run --boot manual "${BRIEF[@]}" --scratch . -o r.ktoll --variant a --append x.y=1 \
        -- touch ran
    has err 'usual plus: x.y=1'
    has err 'ktoll resume'
    expect 6 "$KTOLL" resume r.ktoll
    [ ! -e ran ] || fail 'it measured the wrong boot'
}

run_tests
