#!/usr/bin/env bash
# What --source does around the kernel's make, on a stand-in tree whose "kernel" is its one source
# file. No target can boot that, so a run ends with status 2 after its builds. full/test_source.sh
# has the real thing.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=ktoll GIT_AUTHOR_EMAIL=ktoll@localhost \
    GIT_COMMITTER_NAME=ktoll GIT_COMMITTER_EMAIL=ktoll@localhost

# shellcheck disable=SC2016
make_tree() {
    need_program git make gcc flex bison bc
    export XDG_CACHE_HOME=$PWD/cache
    mkdir -p linux/scripts
    touch linux/Kbuild
    echo 'int first;' >linux/main.c
    echo 'CONFIG_A=y' >base.config
    printf '%s\n' 'all:' '	gcc -c -o $(O)/vmlinux.o main.c' '	cp main.c $(O)/image' \
        '	cat main.c >>$(XDG_CACHE_HOME)/../compiled' 'image_name:' '	echo image' 'olddefconfig:' \
        '	sed -i /CONFIG_LATE/d $(O)/.config' >linux/Makefile
    printf '%s\n' '#!/bin/sh' 'file=$2; shift 3' \
        'while [ $# -gt 0 ]; do [ "$1" != --undefine ] || sed -i "/^$2=/d" "$file"' \
        '[ "$1" != --set-val ] || echo "$2=$3" >>"$file"; shift; done' >linux/scripts/config
    chmod +x linux/scripts/config
    printf '%s\n' 'config A' '	bool "a"' '	help' '	  config LATE is no statement here.' 'menu "m"' \
        '	depends on A' 'if OUTER' 'config LATE' '	bool "late"' "	depends on A && \\" '		!B' endif endmenu >linux/Kconfig
    [ "${1:-}" = without-git ] || (cd linux && git init -q && git add . && git commit -q -m first)
}

# attempt STATUS OPTION...
attempt() {
    : >compiled
    expect "$1" "$KTOLL" run --source linux --base-config base.config --target ssh://nowhere.invalid \
        --allow-reboot "${@:2}" --initrd missing
}

# builds SOURCES OPTION...: exactly these were compiled.
builds() {
    attempt 2 "${@:2}"
    has err "missing"
    [ "$(xargs <compiled)" = "$1" ] || fail "it compiled '$(xargs <compiled)', not '$1': $(cat err)"
}

fingerprint() {
    find linux -type f -print0 | sort -z | xargs -0 cksum
}

test_a_dirty_tree_is_built_as_it_is_and_never_changed() {
    make_tree
    echo 'int second;' >linux/main.c
    fingerprint >before
    builds 'int first; int second;' --variant old --rev HEAD --variant new
    has err -dirty
    fingerprint | diff before -
}

test_only_what_changed_is_built_again() {
    make_tree
    builds 'int first;'
    touch linux/main.c linux/run-1.ktoll
    builds '' --variant a --variant b --rev HEAD
    KCFLAGS=-O3 builds 'int first;'
    builds 'int first;' --kconfig CONFIG_A=m
    echo CONFIG_B=y >>base.config
    builds 'int first;'
    echo '#include "new.h"' >linux/main.c
    touch linux/new.h
    builds '#include new.h'
    rm -r cache/ktoll/work
    builds '#include new.h'
    ln -s "$PWD/base.config" linux/outside
    attempt 2
    has err "'outside' is a link"
}

test_a_tree_needs_no_git() {
    make_tree without-git
    echo '/*' >linux/.gitignore
    builds 'int first;'
    [ ! -e linux/.git ] || fail "it made a repository there"
    attempt 2 --rev HEAD
    has err "no git repository"
    mkdir -p linux/include/config
    attempt 2
    has err "holds a build"
}

test_a_patch_applies_however_it_was_saved() {
    make_tree
    (cd linux && echo 'int second;' >main.c && git commit -q -a -m second &&
        git format-patch -1 --stdout >../a.patch && git checkout -q HEAD^)
    builds 'int second;' --patch a.patch
    sed 's/$/\r/' a.patch >"from a mail.eml"
    builds '' --patch "from a mail.eml"
    printf %s "$(git -C linux diff HEAD 'HEAD@{1}')" >pasted
    builds '' --patch pasted
    attempt 2 --patch a.patch --patch a.patch
    has err "cannot apply"
    has err main.c
}

test_a_base_means_the_same_however_it_was_typed() {
    make_tree
    printf 'CONFIG_A=y\n# CONFIG_B is not set\n' >base.config
    builds 'int first;'
    printf '\xef\xbb\xbfMy options\r\n\r\n  CONFIG_A = Y \r\nCONFIG_B=n' >base.config
    builds ''
    printf 'CONFIG_A=y\r\nconfig_b=y\r\n' >base.config
    attempt 2
    has err "line 2: 'config_b'"
}

test_a_failed_build_shows_the_compilers_error() {
    make_tree
    echo 'int first = undeclared_name;' >linux/main.c
    attempt 1
    has err "main.c:1"
    has err undeclared_name
}

test_every_variant_is_checked_before_any_is_built() {
    make_tree
    attempt 2 --toggle CONFIG_LATE
    has err "It depends on A [=y] It depends on OUTER [=n] It depends on A [=y] && !B [=n]"
    [ ! -s compiled ] || fail "it compiled first"
    attempt 2 --kconfig CONFIG_MISSPELT=n
    has err "defines CONFIG_MISSPELT"
    attempt 2 --variant a --variant b --rev v9.9
    has err "v9.9"
    [ ! -s compiled ] || fail "it compiled first"
}

test_missing_tools_are_named_with_their_packages() {
    local program
    make_tree
    mkdir bin
    for program in env git make gcc ld ar bc; do ln -s "$(command -v $program)" bin; done
    expect 1 env PATH="$PWD/bin" "$KTOLL" run --source linux --boot manual
    has err "flex: install the package flex"
    has err "bison: install the package bison"
    [ ! -e cache ] || fail "it had begun"
}

test_a_dry_run_compiles_nothing() {
    make_tree
    attempt 0 --toggle CONFIG_A --dry-run
    has out "would be built"
    has out "a guess of 30 s for each of 12 boots"
    has out "left out: building the kernels"
    [ ! -s compiled ] || fail "it compiled"
}

# These choose their variants by a look at the target.
test_a_dry_run_that_surveys_compiles_nothing() {
    local command
    make_tree
    : >compiled
    for command in run attribute "attribute --toggle pti,mds"; do
        # shellcheck disable=SC2086 # its words
        expect 0 "$KTOLL" $command --source linux --base-config base.config --boot manual --fail-above 2% --dry-run
        [ ! -s compiled ] || fail "'$command' compiled"
        has out "would be built"
        has out "once it is built"
        has out "Not known, as the variants are still open"
        lacks out "No process switch"
    done
}

test_the_same_command_works_from_yaml() {
    make_tree
    mkdir elsewhere
    printf '%s\n' 'source: linux' 'base-config: base.config' 'boot: manual' 'variants:' \
        '  - name: a' '  - name: b' '    rev: HEAD' '    kconfig: {CONFIG_A: m}' >e.yaml
    cd elsewhere
    expect 0 "$KTOLL" run ../e.yaml --dry-run
    has out "expect CONFIG_A=m"
}

# Nothing here boots, so it stops in its first step.
test_a_bisection_does_not_mix_two_configurations() {
    local bisect=(bisect --source linux --base-config base.config --good HEAD^ --bad HEAD --fail-above 2%
        --target ssh://nowhere.invalid --allow-reboot --initrd missing -o hunt)
    make_tree
    git -C linux commit -q --allow-empty -m second
    expect 2 "$KTOLL" "${bisect[@]}"
    has err "ktoll resume hunt"
    expect 2 "$KTOLL" resume hunt
    has err "Step 1"
    echo CONFIG_B=y >>base.config
    expect 2 "$KTOLL" resume hunt
    has err "changed since"
    expect 2 "$KTOLL" "${bisect[@]}"
    has err "other than this bisection"
}

# refused TEXT ARGUMENT...
refused() {
    expect 2 "$KTOLL" "${@:2}"
    has err "$1"
}

test_options_that_do_not_fit_are_refused() {
    local ends=(bisect --source linux --good HEAD --bad HEAD)
    make_tree
    refused "add --source" run --toggle CONFIG_A
    refused "add --source" run --layouts 3
    refused "such as CONFIG_" run --source linux --kconfig A=y
    refused "y, m, n" run --source linux --kconfig CONFIG_A=on
    refused "has a --kernel" run --source linux --kernel image --rev HEAD
    refused "as many rounds" run --source linux --layouts 5 --rounds 3
    refused "top folder" run --source linux/scripts --boot manual
    refused "make target" run --source linux --base-config localmodconfig --boot manual
    refused "one variant" run --profile -- true
    refused "needs --fail-above" "${ends[@]}"
    refused "same commit" "${ends[@]}" --fail-above 2%
    refused "each commit with the good one" "${ends[@]}" --fail-above 2% --toggle pti
    expect 3 "$KTOLL" run --source linux
    has err "need a boot"
}

run_tests
