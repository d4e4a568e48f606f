#!/usr/bin/env bash
# Hosts that start under OVMF, by GRUB and by systemd-boot, with and without Secure Boot.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/hosts.sh
. "$(dirname "$0")/../support/hosts.sh"

HOST_FLAVOUR=uefi

# comes_and_goes OPTION...: two boots with PTI off, and then the host's own.
comes_and_goes() {
    run_on_a 0 --set pti=off "$@"
    json_is '.variants[0].verification == "verified"'
    each_visit_had_a_boot 2
    is_as_found a
}

# refuses MESSAGE OPTION...: without a boot.
refuses() {
    local boot
    boot=$(boot_id a)
    run_on_a 3 "${@:2}"
    has err "$1"
    [ "$(boot_id a)" = "$boot" ] || fail 'it was rebooted'
    is_as_found a
}

# As RHEL 8 has it: the tools are grub2-*, and the configuration is on the EFI partition.
test_grub_as_on_rhel() {
    HOST_LOADER=grub start_hosts a
    on a sudo sh -e <<'END'
for tool in /usr/bin/grub-* /usr/sbin/grub-*; do mv $tool ${tool%grub-*}grub2-${tool#*grub-}; done
sed '1i search --file --set=root /etc/hostname' /boot/grub/grub.cfg >/boot/efi/EFI/debian/grub.cfg
mv /boot/grub/grubenv /boot/efi/EFI/debian
rm -r /boot/grub
mkdir /boot/grub2
ln -s ../efi/EFI/debian/grubenv /boot/grub2
ln -s ../boot/efi/EFI/debian/grub.cfg /etc/grub2-efi.cfg
grub2-editenv /boot/grub2/grubenv set saved_entry=usual
END
    host_state a >a.found
    refuses 'not started by systemd-boot' --boot systemd-boot --set pti=off
    comes_and_goes --boot grub
}

# The entry is still there at the boot after the panic, where an ordinary one would sort first.
test_systemd_boot() {
    HOST_LOADER=systemd-boot start_hosts a
    refuses 'started by systemd-boot' --boot grub --set pti=off
    run_on_a 0 --dry-run --boot systemd-boot --set pti=off
    json_is '.hosts[0].duration.by_trial[0].seconds > 3 * 120'
    on a 'sudo rm /sbin/kexec'
    run_on_a 3 "${PANIC[@]}"
    has err 'came back on its default kernel'
    has err 'asked of systemd-boot'
    [ "$(grep -c 'Kernel panic' a.console)" = 1 ] || fail 'not one panic'
    is_as_found a
    comes_and_goes --boot systemd-boot
}

test_grub_under_secure_boot() {
    local header
    HOST_LOADER=grub HOST_SECURE_BOOT=yes start_hosts a
    cp "$("$SOURCE_DIR/scripts/fetch-kernels" 6.1)"/boot/vmlinuz-* unsigned
    cp unsigned altered
    header=$(od -An -tu4 -j60 -N4 unsigned)
    head -c 8 /dev/zero | dd of=unsigned bs=1 seek=$((header + 168)) conv=notrunc status=none
    printf altered | dd of=altered bs=1 seek=5000000 conv=notrunc status=none
    refuses 'Secure Boot is on, and the kernel is not signed' --boot grub --kernel unsigned
    refuses 'Secure Boot is on, and kexec refused' --boot kexec --kernel unsigned
    run_on_a 3 --boot grub --kernel altered
    has a.console 'bad shim signature'
    has err 'for want of a trusted signature'
    is_as_found a
    comes_and_goes --boot grub
}

test_systemd_boot_under_secure_boot() {
    HOST_LOADER=systemd-boot HOST_SECURE_BOOT=yes start_hosts a
    refuses 'Secure Boot is on' --boot systemd-boot --set pti=off
}

run_tests
