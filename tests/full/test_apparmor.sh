#!/usr/bin/env bash
# What Ubuntu's AppArmor policy forbids is explained, and the remedy for a server works.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/kernels.sh
. "$(dirname "$0")/../support/kernels.sh"
# shellcheck source=../support/databases.sh
. "$(dirname "$0")/../support/databases.sh"

# MariaDB stands in for MySQL, which Debian lacks, under the abstractions that MySQL's own profile
# includes. The profile is loaded only inside a guest.
test_a_confined_server_runs_with_the_rule_that_ktoll_prints() {
    need_guest 6.1
    need_mariadb
    apt-get -qq download apparmor 2>/dev/null || cannot_run "cannot download the package apparmor"
    dpkg-deb --extract apparmor_*.deb apparmor
    cat >profile <<'END'
include <tunables/global>
/usr/sbin/mariadbd {
  include <abstractions/base>
  include <abstractions/nameservice>
  include <abstractions/user-tmp>
  /usr/sbin/mariadbd mr,
  /usr/share/{mysql,mariadb}/** r,
  /var/lib/mysql/** rwk,
  include <local/usr.sbin.mariadbd>
}
END
    cat >inside <<'END'
. "$SOURCE_DIR/tests/support/lib.sh"
set -e
[ /proc/1/exe -ef /ktoll/ktoll-agent ] || fail "this changes the kernel: it runs only in a guest"
PATH=$PATH:$PWD/apparmor/sbin:$PWD/apparmor/usr/sbin
mountpoint -q /sys/kernel/security || mount -t securityfs none /sys/kernel/security
cp -R apparmor/etc/apparmor.d /etc
mkdir -p /etc/apparmor.d/local
: >/etc/apparmor.d/local/usr.sbin.mariadbd
cp profile /etc/apparmor.d/usr.sbin.mariadbd
apparmor_parser --replace /etc/apparmor.d/usr.sbin.mariadbd
# The journals of runs on the host would look abandoned from here, and their trees would be walked.
mount -t tmpfs none /run
chmod 755 /ktoll /ktoll/scratch
run=("$KTOLL" run --workload oltp --rounds 1 --trials 1 --warmup 0 --count off --param tables=1
    --param rows=100 --param threads=1 --param time=10ms --param transport=tcp --scratch)

mkdir /var/tmp/disk
mount --bind /ktoll/scratch /var/tmp/disk
expect 0 "${run[@]}" /var/tmp/disk

expect 1 "${run[@]}" /ktoll/scratch
has err "An AppArmor profile confines /usr/sbin/mariadbd"
has err "add this line to /etc/apparmor.d/local/usr.sbin.mariadbd:"
some grep ' rwk,$' err >/etc/apparmor.d/local/usr.sbin.mariadbd
$(sed -n 's/.*and then run: //p' err)
grep -qx '/usr/sbin/mariadbd (enforce)' /sys/kernel/security/apparmor/profiles
expect 0 "${run[@]}" /ktoll/scratch
END
    expect 0 "${RUN_GUEST[@]}" --memory 1G --variant only --count off -- bash inside
}

# Only Ubuntu's kernel has the restriction. Here its file is made up, and a limit that is private to
# the test's own user namespace refuses a further one.
test_restricted_user_namespaces_are_named() {
    need_guest 6.1
    unshare --map-root-user true || cannot_run "there are no user namespaces here"
    # shellcheck disable=SC2016
    local restricted=(unshare --map-root-user --mount sh -ec '
        echo 1 >/proc/sys/user/max_user_namespaces
        mkdir -p made-up/random && cat /proc/sys/kernel/random/boot_id >made-up/random/boot_id
        echo "$0" >made-up/apparmor_restrict_unprivileged_userns
        mount --bind made-up /proc/sys/kernel
        exec unshare --map-user=1000 --map-group=1000 "$@"')
    expect 1 "${restricted[@]}" 1 "${RUN_GUEST[@]}" -- true
    has err "AppArmor restricts user namespaces here"
    expect 1 "${restricted[@]}" 0 "${RUN_GUEST[@]}" -- true
    has err "root or user namespaces"
    lacks err AppArmor
}

run_tests
