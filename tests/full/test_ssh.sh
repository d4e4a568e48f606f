#!/usr/bin/env bash
# A real sshd in a guest: the checks that need no boot, then one round trip by kexec.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/hosts.sh
. "$(dirname "$0")/../support/hosts.sh"

an_unknown_host_key_is_refused() {
    sed 's|UserKnownHostsFile .*|UserKnownHostsFile /dev/null|' ssh_config >strict_config
    expect 1 "$KTOLL" run --target ssh://a --ssh-config strict_config -o key.ktoll -- true
    has err 'Host key verification failed'
}

# The guest does the writing, through sudo; the command itself stays the user's.
a_knob_is_set_and_put_back() {
    # shellcheck disable=SC2016
    expect 0 "$KTOLL" run --target ssh://a "${QUICK[@]}" -o knob.ktoll --allow-knobs \
        --variant low --knob vm.swappiness=7 \
        -- sh -c 'echo "$(id -un) $(cat /proc/sys/vm/swappiness) $0" >/srv/seen' $'a  \'b\' $c \\'
    json_is '.variants[0].verification == "verified" and .basis == "emulated"'
    on a cat /srv/seen /proc/sys/vm/swappiness >seen
    diff seen - <<<$'tester 7 a  \'b\' $c \\\n60'
}

# Here ktoll is shown the guest's boot id as its own, so a broken guard could reboot only the guest.
its_own_machine_is_not_rebooted() {
    unshare -rm true || return 0
    boot_id a >id
    expect 3 unshare -rm sh -c 'mount --bind id /proc/sys/kernel/random/boot_id && exec "$@"' sh \
        "$KTOLL" run --target ssh://a "${QUICK[@]}" -o own.ktoll --allow-reboot \
        --variant off --set pti=off -- true
    has err 'same kernel as ktoll itself'
    boot_id a | diff id -
}

kexec_goes_there_and_back() {
    expect 0 "$KTOLL" run --target ssh://a "${QUICK[@]}" --allow-reboot --boot kexec \
        --variant off --set pti=off -- "${WITNESS[@]}"
    json_is '.variants == [.variants[] | select(.name == "off" and .verification == "verified")]'
    each_visit_had_a_boot 2
    on a cat /srv/boots >boots
    [ "$(grep -c '^off 0 root=.* panic=10 ktoll.boot=' boots)" = 2 ] || fail "$(cat boots)"
}

test_one_host() {
    start_hosts a
    an_unknown_host_key_is_refused
    a_knob_is_set_and_put_back
    its_own_machine_is_not_rebooted
    kexec_goes_there_and_back
    is_as_found a
}

run_tests
