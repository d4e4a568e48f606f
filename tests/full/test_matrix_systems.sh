#!/usr/bin/env bash
# The README's commands, the package and the tarball, on minimal systems of each Debian release.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/roots.sh
. "$(dirname "$0")/../support/roots.sh"

# From a git URL, on a system that has nothing but make and git.
builds_on() {
    need_program git
    mkdir srv
    make_repository srv/origin.git
    in_debian "$1" make,git <<'END'
chown -R 0 origin.git
git clone -q file:///srv/origin.git ktoll
cd ktoll
as_user='setpriv --reuid 65534 --regid 65534 --clear-groups'
if $as_user make demo 2>../refusal; then exit 1; fi
grep 'apt-get install .*cmake' ../refusal
make demo CMAKE_FLAGS=-DKTOLL_WERROR=ON >../first-look
make package >/dev/null
cp build/packages/ktoll[-_]*.{deb,tar.gz} ../out
chown -R 65534 .
$as_user make demo >../second-look
grep 'worst case' ../first-look
grep 'worst case' ../second-look
END
    has log 'Installing with apt: cmake'
    rm -r srv
}

# installs_on SUITE FILE...: a tarball, and then any package, on a bare system.
installs_on() {
    bring_tree
    cp "${@:2}" srv
    in_debian "$1" '' <<'END'
. ktoll/tests/support/lib.sh
. ktoll/tests/support/installed.sh
works() (
    cd "$(mktemp -d)"
    main_job_works "$1"
    printf 'variant,wall\ncaf\xe9,1\nb,2\n' | iconv -f latin1 -t utf-16 >t.csv
    expect 0 "$1" compare t.csv
    has out café
)
for tarball in *.tar.gz; do
    tar -xf "$tarball" -C /usr/local --strip-components 1
    works /usr/local/bin/ktoll
done
for package in $(compgen -G '*.deb'); do
    DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "./$package"
    works /usr/bin/ktoll
done
END
    rm -r srv origin.git
}

test_debian_11_and_its_tarball_on_13() {
    builds_on bullseye
    installs_on bullseye out-bullseye/*
    installs_on trixie out-bullseye/*.tar.gz
}

test_debian_12_and_its_tarball_on_11() {
    builds_on bookworm
    installs_on bookworm out-bookworm/*
    installs_on bullseye out-bookworm/*.tar.gz
}

test_debian_13_and_its_tarball_on_11() {
    builds_on trixie
    installs_on trixie out-trixie/*
    installs_on bullseye out-trixie/*.tar.gz
    tar -xOf out-trixie/*.tar.gz --wildcards '*/ktoll-plugin.so' >plugin.so
    plugin_suits_glibc_2_28 plugin.so
}

# The other kinds of test are the same here as anywhere, and would double the time.
test_make_test_sets_itself_up() {
    bring_tree
    in_debian bookworm make <<<"make -C ktoll test CTEST_FLAGS='--label-regex unit'"
    has log '100% tests passed'
}

run_tests
