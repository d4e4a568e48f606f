#!/usr/bin/env bash
# The guest tests on the QEMU of Debian 12 and of Debian 13, with the tarball's programs.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/roots.sh
. "$(dirname "$0")/../support/roots.sh"
# shellcheck source=../support/kernels.sh
. "$(dirname "$0")/../support/kernels.sh"

# guests_run_on SUITE VERSION PACKAGES
guests_run_on() {
    need_kernel 6.1
    bring_tree
    bring_programs
    mkdir -p srv/cache/ktoll/kernels
    cp -R "$KERNEL_TREE" srv/cache/ktoll/kernels
    in_debian "$1" "$3,e2fsprogs,jq,sqlite3,procps" <<END
qemu-system-x86_64 --version | grep -F 'version $2.'
export XDG_CACHE_HOME=/srv/cache
cd ktoll/tests/full
TEST_ONLY=files_knobs bash test_qemu_machine.sh
TEST_ONLY=a_panic bash test_qemu_machine.sh
bash test_profile.sh
bash ../guest/test_turns.sh
END
    passed log files_knobs a_panic a_profile
    lacks log skipped:
}

test_qemu_7_2() {
    guests_run_on bookworm 7.2 qemu-system-x86
}

test_qemu_10() {
    guests_run_on trixie 10 qemu-system-x86,virtiofsd
}

run_tests
