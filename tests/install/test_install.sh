#!/usr/bin/env bash
# From a clone to an installed program and to packages, all as an ordinary user. The clone is
# built once, by clang and without optimisation; the usual build covers gcc.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/installed.sh
. "$(dirname "$0")/../support/installed.sh"

need_program git clang cmake dpkg-deb dpkg-shlibdeps
made=$(mktemp -d /var/tmp/test-ktoll-XXXXXX)
trap 'rm -rf "$made"' EXIT
installed=$made/stage/opt/ktoll

(
    set -e
    cd "$made"
    make_repository origin.git
    expect 0 as_user git clone -q "file://$made/origin.git" clone
    expect 0 as_user CC=clang make -C clone install package PREFIX=/opt/ktoll DESTDIR="$made/stage" \
        CMAKE_FLAGS='-DKTOLL_WERROR=ON -DCMAKE_BUILD_TYPE=None'
    [ -z "$(as_user git -C clone status --porcelain)" ] || fail "building changed the checkout"
    mv clone/build/packages/ktoll[-_]* .
    rm -rf clone
    chmod a+rx .
)
# shellcheck disable=SC2181 # as a condition, the subshell would lose its `set -e`
[ $? = 0 ] || exit 1

test_the_installed_program_needs_no_checkout() {
    ln -s "$installed/bin/ktoll" link
    main_job_works ./link
    cmp "$SOURCE_DIR/share/guest.config" "$installed/share/ktoll/guest.config"
    diff -r "$SOURCE_DIR/examples" "$installed/share/ktoll/examples"
    diff -r "$SOURCE_DIR/ansible" "$installed/share/ktoll/ansible"
    has "$installed/share/doc/ktoll/copyright" GPL-3
}

test_the_tarball_runs_wherever_it_is_put() {
    mkdir 'odd place'
    tar -xf "$made"/ktoll-*.tar.gz -C 'odd place' --strip-components 1
    main_job_works "$PWD/odd place/bin/ktoll"
}

test_the_tarball_needs_nothing_of_the_system() {
    local source licences=root/share/doc/ktoll/licences enter=(chroot root)
    [ "$(id -u)" = 0 ] || enter=(unshare --map-root-user chroot root)
    mkdir root
    tar -xf "$made"/ktoll-*.tar.gz -C root --strip-components 1
    printf 'variant,wall\ncaf\xe9,1\nb,2\n' >root/t.csv
    # All that ktoll asks of /proc here is where it is itself.
    mkdir -p root/proc/self
    ln -s /bin/ktoll root/proc/self/exe
    expect 0 "${enter[@]}" /bin/ktoll compare /t.csv --encoding windows-1252
    has out café
    expect 0 as_user root/bin/ktoll run --rounds 1 --trials 1 -- sh -c '! env | grep GCONV'
    plugin_suits_glibc_2_28 root/libexec/ktoll/ktoll-plugin.so

    for source in glibc gsl sqlite3 jansson libyaml libarchive expat libseccomp zlib; do
        has $licences/SOURCES ".a $source "
        [ -s "$licences/$source.copyright" ] || fail "no licence of $source"
    done
    has $licences/GPL-3 'Version 3, 29 June 2007'
}

test_the_debian_package() {
    dpkg-deb --field "$made"/ktoll_*.deb Depends >depends
    has depends libsqlite3
    has depends libgsl
    dpkg-deb --contents "$made"/ktoll_*.deb >contents
    ! grep -v ' root/root ' contents || fail "those do not belong to root"
    dpkg-deb --extract "$made"/ktoll_*.deb root
    main_job_works root/usr/bin/ktoll
}

options_in_help() {
    "$installed/bin/ktoll" "$1" --help | sed -nE 's/^  (-., )?(--[a-z-]+) .*/\2/p'
}

test_the_man_page_has_every_option() {
    local command option
    need_program groff
    gzip -dc "$installed/share/man/man1/ktoll.1.gz" | groff -man -Tascii -P-cbou -ww >page 2>err
    [ ! -s err ] || fail "$(cat err)"
    for command in status run attribute resume report compare list; do
        has page "ktoll $command"
        for option in $(some options_in_help $command); do
            has page "$option "
        done
    done
}

completed() {
    COMP_LINE=$1 COMP_POINT=${#1} _ktoll || true
    echo "${COMPREPLY[*]}"
}

completes() {
    [ "$(completed "$1")" = "$2" ] || fail "'$1' completes to '$(completed "$1")', not '$2'"
}

test_completions() {
    # shellcheck source=/dev/null
    . "$installed/share/bash-completion/completions/ktoll"
    touch bzImage
    completes 'ktoll re' 'resume report'
    completes 'ktoll list pr' probes
    completes 'ktoll run --accel ' 'kvm tcg icount'
    completes 'ktoll run --accel=t' tcg
    completes 'ktoll run --toggle ssbd,ibp' ssbd,ibpb
    completes 'ktoll run --set pti=of' off
    completes 'ktoll run --workload k' kbuild
    completes 'ktoll run --kernel bz' bzImage
    completes 'ktoll run --dry-run bz' bzImage
    completes 'ktoll run --rounds ' ''
    completes 'ktoll run -- gzip bz' bzImage
    completes 'ktoll run --' "$(options_in_help run | xargs) --help"
}

test_the_arm64_agent_runs_its_probes() {
    local agent=$installed/libexec/ktoll/ktoll-agent-aarch64 probe
    [ "$(uname -m)" != aarch64 ] || not_for_this_machine "arm64 is native here"
    need_program aarch64-linux-gnu-gcc qemu-aarch64
    for probe in $("$installed/bin/ktoll" list probes --format json | some jq -r '.probes[].name'); do
        # Unless binfmt_misc knows arm64, the kernel cannot run the program that this one starts.
        if [ "$probe" = fork-exec ] && ! "$agent" probe syscall --operations 1 >/dev/null 2>&1; then
            expect 1 qemu-aarch64 "$agent" probe "$probe" --operations 3
            has err 'Exec format error'
            continue
        fi
        expect 0 qemu-aarch64 "$agent" probe "$probe" --operations 3
        has out "$probe"
    done
}

run_tests
