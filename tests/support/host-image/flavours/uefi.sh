# shellcheck shell=bash disable=SC2154,SC2034 # sourced by ../make
# A host that starts under OVMF. Beside its image are the firmware and, for each boot loader, a
# second disk with an EFI partition. Both boot under Secure Boot too: GRUB by Debian's shim and
# signatures, and systemd-boot by the test key that comes with OVMF.
packages+=(dosfstools fdisk grub-efi-amd64-signed mtools ovmf sbsigntool shim-signed systemd-boot)
drivers+=(efivarfs fat vfat nls_ascii nls_cp437)
keeps_signatures=yes
# Under Secure Boot the kernel locks itself down, and panics without the integrity module.
usual_line=${usual_line/lsm=capability/lsm=lockdown,integrity}

sign() {
    local key=$root/usr/share/ovmf/PkKek-1-snakeoil
    openssl rsa -in "$key.key" -passin pass:snakeoil -out "$work/snakeoil.key"
    unpacked usr/bin/sbsign --key "$work/snakeoil.key" --cert "$key.pem" --output "$2" "$1"
}

lay_out_grub() {
    mkdir -p EFI/debian
    cp "$root/usr/lib/shim/shimx64.efi.signed" EFI/BOOT/BOOTX64.EFI
    cp "$root/usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed" EFI/BOOT/grubx64.efi
    # shellcheck disable=SC2016
    printf '%s\n' 'search --file --set=root /boot/grub/grubenv' 'set prefix=($root)/boot/grub' \
        'configfile $prefix/grub.cfg' >EFI/debian/grub.cfg
}

# No default is set, so the entry that sorts first is the default; and this name sorts late.
lay_out_systemd-boot() {
    mkdir -p loader/entries
    sign "$root/usr/lib/systemd/boot/efi/systemd-bootx64.efi" EFI/BOOT/BOOTX64.EFI
    sign "$root/boot/vmlinuz-$release" linux
    cp "$root/boot/initrd.img-$release" initrd
    printf '%s\n' 'linux /linux' 'initrd /initrd' "options $usual_line" >loader/entries/debian.conf
}

write_efi_disk() {
    local disk=$work/out/$1.img
    mkdir -p "$work/$1/EFI/BOOT"
    (cd "$work/$1" && "lay_out_$1")
    truncate -s 130M "$disk"
    echo 'start=2048,size=128MiB,type=uefi' | unpacked sbin/sfdisk --quiet --label gpt "$disk"
    unpacked sbin/mkfs.fat -F 32 --offset 2048 "$disk" $((128 * 1024))
    unpacked usr/bin/mtools -c mcopy -s -i "$disk@@1M" "$work/$1"/* ::
}

after_configuring() {
    local units=$root/etc/systemd/system
    mkdir -p "$root/boot/efi" "$units/ssh.service.d"
    printf '%s\n' '[Service]' 'ExecStartPre=/bin/busybox mount -t vfat /dev/vdb1 /boot/efi' \
        >"$units/ssh.service.d/efi.conf"
    cp "$root"/usr/share/OVMF/OVMF_{CODE_4M{,.secboot},VARS_4M{,.ms,.snakeoil}}.fd "$work/out"
    write_efi_disk grub
    write_efi_disk systemd-boot
}
