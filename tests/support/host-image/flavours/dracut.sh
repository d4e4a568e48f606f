# shellcheck shell=bash disable=SC2154 # sourced by ../make
# The plain host, and beside its image the initramfs that dracut makes for its kernel, with systemd
# in it as on RHEL (dracut.img), and the one that initramfs-tools makes (initramfs-tools.img).
packages+=(dracut-core login zstd)

before_configuring() {
    local modules=$root/lib/modules/$release
    mkdir -p "$modules/kernel"
    cp "$work/initrd-$release"/*.ko "$modules/kernel"
    cp "$kernel/lib/modules/$release"/modules.{order,builtin*} "$modules"
    printf '%s\n' MODULES=list COMPRESS=zstd BUSYBOX=n >"$root/etc/initramfs-tools/initramfs.conf"
    printf '%s\n' virtio_pci virtio_blk virtio_net >"$root/etc/initramfs-tools/modules"
    cp "$here"/etc/{passwd,group} "$root/etc"
    # shellcheck disable=SC2016
    unshare -rm sh -ec 'for place in dev proc sys; do mount --rbind /$place "$1/$place"; done
        chroot "$1" depmod "$2"
        chroot "$1" mkinitramfs -o /initramfs-tools.img "$2"
        chroot "$1" dracut --quiet --no-hostonly --compress "zstd -3" --nostrip \
            --modules "dash systemd systemd-initrd dracut-systemd udev-rules rootfs-block base" \
            --add-drivers "virtio_pci virtio_blk" --force-drivers virtio_net /dracut.img "$2"' \
        sh "$root" "$release"
    mv "$root"/*.img "$work/out"
}
