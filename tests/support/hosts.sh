# shellcheck shell=bash
# Hosts for the tests of ssh://: QEMU guests, each reached through one forwarded loopback port and
# with no other network. Source it after lib.sh. The folder's `ssh_config` knows them by name.

# add_firmware NAME IMAGE: sets QEMU's options in `machine`, for OVMF and the disk with HOST_LOADER.
add_firmware() {
    local code=OVMF_CODE_4M.fd variables=OVMF_VARS_4M.fd
    machine=(-machine 'q35,sata=off')
    if [ -n "${HOST_SECURE_BOOT:-}" ]; then
        code=OVMF_CODE_4M.secboot.fd variables=OVMF_VARS_4M.ms.fd
        [ "$HOST_LOADER" = grub ] || variables=OVMF_VARS_4M.snakeoil.fd
        machine+=(-machine smm=on -global 'driver=cfi.pflash01,property=secure,value=on')
    fi
    cp "$2/$variables" "$1.variables"
    cp --sparse=always "$2/$HOST_LOADER.img" "$1.efi"
    machine+=(-drive "if=pflash,format=raw,readonly=on,file=$2/$code"
        -drive "if=pflash,format=raw,file=$1.variables,cache=unsafe"
        -drive "file=$1.efi,format=raw,if=virtio,cache=unsafe")
}

# start_host NAME [CPU-MODEL]: it is stopped when the test ends. HOST_FLAVOUR names a file in
# host-image/flavours; uefi needs HOST_LOADER (grub or systemd-boot) and takes HOST_SECURE_BOOT.
# Sets HOST_IMAGE to the image's folder.
start_host() {
    local name=$1 image port machine=()
    [ "$(uname -m)" = x86_64 ] || cannot_run "the test host is an x86-64 machine"
    need_program qemu-system-x86_64 ssh ssh-keygen fakeroot objcopy apt-get
    image=$("$SOURCE_DIR/tests/support/host-image/make" "${HOST_FLAVOUR:-plain}") ||
        cannot_run "no image of the test host"
    export HOST_IMAGE=$image
    [ "${HOST_FLAVOUR:-}" != uefi ] || add_firmware "$name" "$image"
    [ -e "$name.img" ] || cp --sparse=always "$image/disk.img" "$name.img"
    mkfifo "$name.monitor.in"
    : >"$name.monitor.out"
    setpriv --pdeathsig KILL qemu-system-x86_64 -nodefaults -display none -accel tcg \
        -cpu "${2:-Haswell}" -m 512 -drive "file=$name.img,format=raw,if=virtio,cache=unsafe" \
        "${machine[@]}" -netdev user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:0-:22 \
        -device virtio-net-pci,netdev=net,romfile= -serial "file:$name.console" \
        -monitor "pipe:$name.monitor" >"$name.log" 2>&1 &
    host_pids+=($!)
    trap stop_hosts EXIT
    monitor "$name" 'info usernet'
    eventually 30 grep -q HOST_FORWARD "$name.monitor.out"
    port=$(awk '/HOST_FORWARD/ { print $4 }' "$name.monitor.out")
    cat >>ssh_config <<END
Host $name
    HostName 127.0.0.1
    Port $port
    User tester
    IdentityFile "$image/key"
    IdentitiesOnly yes
    IdentityAgent none
    HostKeyAlias test-host
    UserKnownHostsFile "$image/known_hosts"
    GlobalKnownHostsFile /dev/null
    StrictHostKeyChecking yes
    ConnectTimeout 4
END
}

stop_hosts() {
    [ $? = 0 ] || tail -n 15 ./*.console >&2
    kill "${host_pids[@]}"
    wait "${host_pids[@]}" || true
}

# monitor NAME COMMAND: QEMU's monitor, which has the reset button and the network cable.
monitor() {
    echo "$2" >"$1.monitor.in"
}

# on NAME SHELL-LINE
on() {
    ssh -F ssh_config -o BatchMode=yes "$@"
}

boot_id() {
    on "$1" cat /proc/sys/kernel/random/boot_id 2>/dev/null
}

is_in_new_boot() {
    local now
    sleep 1
    now=$(boot_id "$1") && [ "$now" != "$2" ]
}

# await_host NAME [FORMER-BOOT-ID]
await_host() {
    eventually 360 is_in_new_boot "$1" "${2:-}"
}

# All that a run must leave as it found it.
host_state() {
    on "$1" 'cat /proc/cmdline /sys/kernel/kexec_loaded /boot/grub*/grubenv /boot/grub*/*.cfg 2>&1
        uname -r; ls -A /var/tmp /tmp /boot /boot/grub* /lib/modules/ /etc/systemd/system ~
        grep -ls "ktoll-hos[t]" /proc/[0-9]*/cmdline
        [ ! -d /boot/efi ] || { ls -AR /boot/efi; cat /boot/efi/EFI/*/*.cfg /boot/efi/EFI/*/grubenv
            cat /sys/firmware/efi/efivars/LoaderEntry*; } 2>/dev/null; true'
}

# is_as_found NAME: compares with the file NAME.found.
is_as_found() {
    host_state "$1" >"$1.now"
    diff "$1.found" "$1.now" >&2 || fail "$1 is not as it was found"
}

# is_back NAME: the same as a condition, for `eventually`. A login is dear, so it waits first.
is_back() {
    sleep 5
    host_state "$1" 2>/dev/null | cmp -s - "$1.found"
}

# start_hosts NAME...: up, and with their state in NAME.found.
start_hosts() {
    local name
    for name; do start_host "$name"; done
    for name; do
        await_host "$name"
        host_state "$name" >"$name.found"
    done
}

# The options of a run that does as little as it can between its boots.
# shellcheck disable=SC2034
QUICK=(--ssh-config ssh_config --rounds 1 --trials 1 --warmup 0 --slice off --settle 1ms
    --boot-timeout 6m --format json -o r.ktoll)

# run_on_a STATUS OPTION...: one variant with those options, on the host a.
run_on_a() {
    rm -f r.ktoll*
    expect "$1" "$KTOLL" run --target ssh://a "${QUICK[@]}" --allow-reboot --variant v "${@:2}" -- true
}

# shellcheck disable=SC2034
PANIC=(--append 'rdinit=/missing root=/dev/missing panic=0')

# query SQL: asks r.ktoll.
query() {
    sqlite3 -readonly -cmd '.timeout 5000' r.ktoll "$1"
}

has_visits() {
    [ "$(query 'SELECT count(*) FROM visits' 2>/dev/null)" -ge "$1" ] 2>/dev/null
}

# each_visit_had_a_boot COUNT: so many visits, in as many boots, with one trial each.
each_visit_had_a_boot() {
    local counts
    counts=$(query "SELECT count(*), count(DISTINCT boot_id), count(DISTINCT visit) FROM visits
        JOIN samples ON visit = visits.id JOIN series ON series = series.id WHERE metric = 'wall'")
    [ "$counts" = "$1|$1|$1" ] || fail "trials, boots and visits are $counts, not $1 each"
}

# A workload that notes, in /srv/boots, its variant, whether PTI is on, and the command line.
# shellcheck disable=SC2016,SC2034
WITNESS=(sh -c 'echo "$0 $(grep -cw pti /proc/cpuinfo) $(cat /proc/cmdline)" >>/srv/boots'
    '{variant}')
