# shellcheck shell=bash
# For tests in a new root of some Debian release. They download from Debian's mirror. Source lib.sh
# first.
# shellcheck source=installed.sh
. "$SOURCE_DIR/tests/support/installed.sh"

# in_debian SUITE PACKAGES: runs the script on standard input with bash, as root, in a minimal system
# that has those packages too (with commas between). It starts in /srv, which holds what ./srv does
# here; whatever it puts in /srv/out comes back as ./out-SUITE. Its output is in ./log.
# shellcheck disable=SC2016 # mmdebstrap expands $1
in_debian() {
    need_program mmdebstrap
    [ "$(id -u)" = 0 ] || grep -qs "^$(id -un):" /etc/subuid || cannot_run "this user has no subordinate ids"
    mkdir -p srv/out "out-$1"
    cat >srv/script
    # As on a real system, the root is a mount point. Debian 11's security suite is incomplete.
    TMPDIR=/var/tmp mmdebstrap --mode=unshare --variant=minbase ${2:+--include="$2"} --format=null \
        --essential-hook='mkdir -p "$1/etc/postgresql-common/createcluster.d" &&
            echo "create_main_cluster = off" >"$1/etc/postgresql-common/createcluster.d/off.conf"' \
        --customize-hook="sync-in $PWD/srv /srv" \
        --customize-hook='unshare --mount sh -c "mount --rbind $1 $1 && exec chroot $1 \
            env -i -C /srv PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root bash -ex script"' \
        --customize-hook="sync-out /srv/out $PWD/out-$1" \
        "$1" /dev/null "deb http://deb.debian.org/debian $1 main" >log 2>&1 </dev/null ||
        fail "$(tail -n 120 log)"
}

# Puts the working tree in srv/ktoll, without git's own files.
bring_tree() {
    need_program git
    make_repository origin.git
    mkdir -p srv/ktoll
    git --git-dir origin.git archive main | tar -x -C srv/ktoll
}

# Adds srv/ktoll/build with the tarball's programs, so that the tests run there without a compiler.
bring_programs() {
    local made=$BUILD_DIR/packaging
    expect 0 flock "$made" cmake --build "$BUILD_DIR" --target standalone
    [ -e "$made/ktoll-static" ] || cannot_run "$(tail -n 2 out)"
    mkdir -p srv/ktoll/build
    flock "$made" cp -R "$made/bundle/glibc" "$BUILD_DIR"/ktoll-{agent,plugin.so} srv/ktoll/build
    cp "$made/ktoll-static" srv/ktoll/build/ktoll
}

# passed FILE CASE...: each of those cases ran there, and was not skipped.
passed() {
    local name
    for name in "${@:2}"; do
        grep -q "^ok test_$name" "$1" || fail "test_$name did not pass:"$'\n'"$(tail -n 60 "$1")"
    done
}
