#!/usr/bin/env bash
# scripts/install-packages, on made-up systems whose tools only record how they were called.
# shellcheck disable=SC2016
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

tool() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# system apt|dnf UID: it lacks only cmake.
system() {
    local program
    mkdir bin
    for program in bash dirname env grep sort; do
        ln -s "$(command -v $program)" bin
    done
    tool id "echo $2"
    if [ "$1" = apt ]; then
        tool dpkg-query '[ "$4" != cmake ] && echo "installed "'
        tool apt-cache 'echo "  Candidate: 3.25"'
        tool apt-get 'echo "apt-get $*" >>calls'
    else
        tool rpm '[ "$3" != cmake ]'
        tool dnf 'echo "dnf $*" >>calls'
    fi
}

installer() {
    CI='' PATH=$PWD/bin "$SOURCE_DIR/scripts/install-packages" "$@" </dev/null
}

test_root_installs_only_what_is_missing() {
    system apt 0
    expect 0 installer build
    has err 'Installing with apt: cmake'
    grep -q 'install -y .* cmake$' calls
    lacks calls gcc
    rm calls
    expect 0 installer lint
    [ ! -e calls ]
}

test_a_user_goes_through_sudo_to_dnf() {
    system dnf 1000
    tool sudo '[ "$1" = -n ] || { echo sudo >>calls; "$@"; }'
    expect 0 installer build
    has calls 'sudo dnf install -y'
}

test_without_sudo_the_command_is_printed() {
    system apt 1000
    expect 1 installer build
    has err 'apt-get install --no-install-recommends cmake'
    expect 0 installer --optional build
    [ ! -e calls ]
}

test_a_release_gets_the_name_that_it_has() {
    system apt 0
    tool dpkg-query '[ "$4" != mariadb-server-core ] && echo "installed "'
    tool apt-cache '[ "$2" != mariadb-server-core-10.5 ] || echo "  Candidate: 1:10.5"'
    expect 0 installer test
    grep -q 'install -y .* mariadb-server-core-10.5$' calls
}

test_a_failed_installation_fails() {
    system apt 0
    tool apt-get 'exit 100'
    expect 1 installer build
    has err 'Not every package could be installed'
}

run_tests
