# shellcheck shell=bash
# For tests of ktoll as its users get it. Source lib.sh first.

# A bare repository that holds the working tree as it is.
make_repository() {
    local git=(git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false)
    "${git[@]}" init -q --bare -b main "$1"
    "${git[@]}" --git-dir "$1" --work-tree "$SOURCE_DIR" add -A
    "${git[@]}" --git-dir "$1" --work-tree "$SOURCE_DIR" commit -qm 'The working tree'
}

# Runs a command as an ordinary user, whose home is the working folder, in a bare environment.
as_user() {
    local drop=()
    if [ "$(id -u)" = 0 ]; then
        chown -R 65534:65534 .
        drop=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    fi
    "${drop[@]}" env -i HOME="$PWD" PATH=/usr/local/bin:/usr/bin:/bin "$@"
}

# Every kernel has the seccomp switch.
main_job_works() {
    seq 20000 >big
    expect 0 as_user "$1" run --toggle seccomp --rounds 3 --trials 1 -o gzip.ktoll -- gzip -k -f big
    has out 'seccomp on verified in seccomp'
    gzip -dc big.gz | cmp - big
    mv out first
    expect 0 as_user "$1" report gzip.ktoll
    cmp first out
    rm gzip.ktoll
}

# QEMU loads the plugin, so unlike the tarball's programs it uses the system's glibc.
plugin_suits_glibc_2_28() {
    objdump -T "$1" | some grep -o 'GLIBC_[0-9.]*' >versions
    [ "$(sort -V versions - <<<GLIBC_2.28 | tail -n 1)" = GLIBC_2.28 ] || fail "it needs $(cat versions)"
}
