#!/usr/bin/env bash
# Comparisons across boots of a guest, by kexec and by GRUB.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/hosts.sh
. "$(dirname "$0")/../support/hosts.sh"

compare_pti() {
    expect 0 "$KTOLL" run --target ssh://a "${QUICK[@]}" --allow-reboot --toggle pti "$@" \
        -- "${WITNESS[@]}"
    json_is '[.variants[].proofs[] | select(.subject == "pti") | [.wanted, .via, .verified]]
        == [["off", "boot", true], ["on", "boot", true]]'
    json_is 'any(.comparisons[]; .primary and .host == "a" and .variant == "pti")'
    each_visit_had_a_boot 4
    on a cat /srv/boots >boots
    [ "$(grep -c '^baseline 0 .* panic=10 ktoll.boot=' boots)" = 2 ] || fail "$(cat boots)"
    [ "$(grep -c '^pti 1 .* panic=10 ktoll.boot=' boots)" = 2 ] || fail "$(cat boots)"
    is_as_found a
}

# The user is not root, so a static key is read through sudo.
test_kexec() {
    start_hosts a
    compare_pti --boot kexec --expect hardened_usercopy=on
    json_is 'all(.variants[].proofs[] | select(.subject == "hardened_usercopy"); .verified)'
    lacks boots BOOT_IMAGE
}

# With the configuration that Debian's own grub-mkconfig writes, a custom.cfg of the user's, and
# microcode beside the initrd (zeros, which the kernel skips).
test_grub() {
    start_hosts a
    on a sudo sh -e <<'END'
mkdir -p /etc/default
echo "GRUB_TIMEOUT=0 GRUB_TERMINAL=console GRUB_CMDLINE_LINUX='$(cut -d ' ' -f 3- /proc/cmdline)'" \
    >/etc/default/grub
grub-mkconfig -o /boot/grub/grub.cfg
printf '# mine, with no line feed' >/boot/grub/custom.cfg
head -c 1M /dev/zero >/boot/intel-ucode.img
END
    host_state a >a.found
    # The check reads the size of all that GRUB loaded as the initrd.
    # shellcheck disable=SC2016
    compare_pti --boot grub --append 'note.x="a $b;{"' --check '[ $(od -An -tu4 -j540 -N4 \
        /sys/kernel/boot_params/data) = $(cat /boot/intel-ucode.img /boot/initrd.img-* | wc -c) ]'
    # shellcheck disable=SC2016
    has boots '"note.x=a $b;{"'
    has boots BOOT_IMAGE
}

run_tests
