#!/usr/bin/env bash
# Boots that go wrong, and hosts that must be refused.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/hosts.sh
. "$(dirname "$0")/../support/hosts.sh"

# The default is a number, and its entry follows custom.cfg: one more entry there would take its place.
test_a_panic_ends_on_the_default_kernel() {
    local method
    start_hosts a
    on a sudo sh -e <<'END'
usual=$(sed -n '/^menuentry/,/^}/p' /boot/grub/grub.cfg)
sed -i 's/^set default=0/set default=1/; s/$by_hand/not.default=1/' /boot/grub/grub.cfg
echo "$usual" >>/boot/grub/grub.cfg
END
    host_state a >a.found
    for method in kexec grub; do
        run_on_a 3 --boot $method "${PANIC[@]}"
        has err 'came back on its default kernel'
        ! has_visits 1 || fail 'the default kernel was measured'
        is_as_found a
    done
    [ "$(grep -c 'Kernel panic' a.console)" = 2 ] || fail 'not one panic for each method'
}

# The kernel waits for ever for a disk that is not there.
test_a_hung_host_is_reset() {
    start_hosts a
    # shellcheck disable=SC2016
    run_on_a 1 --boot kexec --append 'rdinit=/missing root=/dev/missing rootwait' \
        --boot-timeout 150s --reset-command 'echo system_reset >"$KTOLL_HOST.monitor.in"'
    has err 'running the reset command'
    has err 'did not come back in time'
    is_as_found a
}

# The key stops working once the host has been rebooted, as when ssh-agent forgets it.
test_a_host_that_denies_the_login_is_not_reset() {
    start_hosts a
    cat >ssh <<'END'
#!/bin/sh
if ssh -n -F ssh_config a 'grep -q ktoll.boot= /proc/cmdline'; then : >denied; fi
[ ! -e denied ] || exec ssh -o PubkeyAuthentication=no -o ConnectTimeout=30 "$@"
exec ssh "$@"
END
    KTOLL_SSH='sh ssh' run_on_a 1 --boot kexec --set pti=off --boot-timeout 100s \
        --reset-command ': >was-reset'
    [ -e denied ] || fail 'it never came up'
    has err 'it is not hung'
    [ ! -e was-reset ] || fail 'it was reset'

    # Left alone, it takes itself back.
    eventually 400 is_back a
}

# With its claim and its service gone, only the command line tells of a run that did not clean up.
test_a_boot_that_another_run_left() {
    local boot
    start_hosts a
    boot=$(boot_id a)
    # shellcheck disable=SC2016
    on a 'sudo kexec -l /boot/vmlinuz-* --initrd=$(ls /boot/initrd*) \
        --command-line="$(cat /proc/cmdline) ktoll.boot=other" && sudo systemctl kexec' || true
    await_host a "$boot"
    host_state a >a.found
    run_on_a 3 --set pti=on
    has err 'a boot that another run left'
    is_as_found a
}

test_hosts_that_cannot_keep_the_promise() {
    local boot
    start_hosts a
    boot=$(boot_id a)
    run_on_a 3 --kernel installed:0.1
    has err "installed:$(on a uname -r)"
    expect 3 "$KTOLL" run --target ssh://guest@a "${QUICK[@]}" -o guest.ktoll --allow-reboot \
        --variant v --set pti=off -- true
    has err 'Rebooting needs root'
    is_as_found a

    on a 'mkdir /var/tmp/ktoll-host-other && : >/var/tmp/ktoll-host-other/claim'
    run_on_a 3 --set pti=off
    has err 'another run'
    on a 'rm -r /var/tmp/ktoll-host-other; sudo kexec -l /boot/vmlinuz-*'
    run_on_a 3 --set pti=off
    has err 'already loaded'
    on a 'sudo kexec -u; sudo grub-editenv - set next_entry=theirs'
    run_on_a 3 --set pti=off --boot grub
    has err "already set to boot 'theirs'"

    # What grub-probe says of a /boot on LVM.
    on a 'sudo grub-editenv - unset next_entry; echo "echo lvm" | sudo tee /sbin/grub-probe.lvm
        sudo chmod +x /sbin/grub-probe.lvm; sudo mount --bind /sbin/grub-probe.lvm /sbin/grub-probe'
    run_on_a 3 --set pti=off --boot grub
    has err 'is on lvm where GRUB cannot write'
    [ "$(boot_id a)" = "$boot" ] || fail 'it was rebooted'
}

# variant_is_not_booted_after SHELL-LINE: which keeps GRUB from clearing next_entry.
variant_is_not_booted_after() {
    start_hosts a
    on a sudo sh -e <<<"$1"
    host_state a >a.found
    run_on_a 3 --boot grub "${PANIC[@]}"
    has err 'could not clear next_entry'
    lacks a.console 'Kernel panic'
    is_as_found a
}

test_grub_that_fails_to_clear_the_entry() {
    variant_is_not_booted_after "sed -i 's|save_env|save_env -f /missing|' /boot/grub/grub.cfg"
}

# Red Hat's grub.cfg reads the grubenv beside it, and writes the one in $prefix.
test_grub_that_clears_another_grubenv() {
    # shellcheck disable=SC2016
    variant_is_not_booted_after 'cp -R /boot/grub /boot/other
        sed -i "s|^load_env|set prefix=(\$root)/boot/other; load_env -f \$config_directory/grubenv|
            s|\$prefix/custom|\$config_directory/custom|" /boot/grub/grub.cfg'
}

run_tests
