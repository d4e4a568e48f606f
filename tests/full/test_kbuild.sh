#!/usr/bin/env bash
# Workload kbuild: on a stand-in tree that records how it was built, and on a real kernel.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

# Each build adds a line to ./builds, and fails if an earlier one left anything behind.
make_tree() {
    need_program make gcc flex bison bc
    mkdir -p tree/arch/x86
    touch tree/Kconfig tree/arch/Kconfig
    echo 'int answer(void) { return 42; }' >tree/answer.c
    cat >tree/Makefile <<EOT
.RECIPEPREFIX = >
tinyconfig defconfig:
>echo "CONFIG_FROM=\$@\$\$FLAVOUR" >\$(O)/.config
olddefconfig:
>test -s \$(O)/.config
all part/:
>test ! -e \$(O)/answer.o
>gcc -c answer.c -o \$(O)/answer.o
>echo "\$@ \$\$(head -n 1 \$(O)/.config) ccache-off=\$\$CCACHE_DISABLE \$(filter -j% -k -i,\$(MAKEFLAGS)) \$(O)" >>$PWD/builds
needs-elf:
>echo 'elf.h:10:10: fatal error: gelf.h: No such file or directory'; false
EOT
}

build() {
    local status=$1
    shift
    expect "$status" "$KTOLL" run --workload kbuild --rounds 1 "$@"
}

listing() {
    find "$1" -printf '%p %s %T@\n' | sort
}

test_each_build_starts_clean_and_leaves_the_tree_alone() {
    make_tree
    listing tree >before
    MAKEFLAGS=-i build 0 --param source=tree --param jobs=3 --variant a --variant b --trials 2 \
        --format json
    json_is '.comparisons[] | select(.primary) | .metric == "wall" and .variant_stats.n == 4'
    json_is '[.comparisons[].metric] | contains(["user", "sys"])'
    [ "$(wc -l <builds)" -ge 8 ] || fail "too few builds"
    ! grep -v '^all CONFIG_FROM=tinyconfig ccache-off=1 -j3 /' builds || fail "built otherwise"
    [ "$(awk '{print $NF}' builds | sort -u | wc -l)" -ge 2 ] || fail "one output folder for all"
    listing tree | diff before - || fail "the tree changed"
    [ ! -e "$(awk 'END {print $NF}' builds)" ] || fail "the output was left behind"
}

test_config_goal_and_jobs_are_obeyed() {
    make_tree
    echo CONFIG_MINE=y >my.config
    build 0 --param source=tree --param config=my.config,defconfig --param goal=part/ --cpus 0
    has builds "part/ CONFIG_MINE=y ccache-off=1 -j1 "
    has builds "part/ CONFIG_FROM=defconfig"
}

test_a_variants_environment_configures_too() {
    make_tree
    build 0 --param source=tree --variant a --variant b --env FLAVOUR=-llvm
    has builds "CONFIG_FROM=tinyconfig-llvm "
    has builds "CONFIG_FROM=tinyconfig "
}

test_a_tarball_is_unpacked_once() {
    make_tree
    tar -czf linux.tar.gz tree
    build 0 --param source=linux.tar.gz --param config=tinyconfig,defconfig
    [ "$(grep -c unpacking err)" = 1 ] || fail "not unpacked once: $(cat err)"
    head -c 200 linux.tar.gz >cut.tar.gz
    build 1 --param source=cut.tar.gz
    has err "cannot unpack"
}

test_a_tree_that_was_built_in_place_is_explained() {
    make_tree
    local leftover
    for leftover in arch/x86/include/generated include/config .config; do
        mkdir -p "tree/$leftover"
        build 2 --param source=tree
        has err "it has $leftover"
        has err "make mrproper"
        [ -e "tree/$leftover" ] || fail "$leftover was removed"
    done
}

test_bad_parameters_are_refused() {
    make_tree
    build 2 --param source=nowhere
    has err "does not exist"
    build 2 --param source=tree/arch
    has err "no kernel tree"
    build 2 --param source=tree/answer.c
    has err "neither a folder nor a tarball"
    build 2 --param source=tree --param config=missing/.config
    has err "neither a file"
    build 2 --param source=tree --param config=tree/answer.c
    has err "no CONFIG_ line"
    build 2 --param source=tree --param jobs=0
    has err "jobs"
    build 2 --param source=tree --param "goal=all modules_install"
    has err "only builds"
    build 2 --param source=tree --param goal=rustfmt
    has err "only builds"
    build 2 --param source=tree --param goal=O=elsewhere
    has err "not a make target"
    mv tree "my tree"
    build 2 --param "source=my tree"
    has err "a blank or a colon"
    [ ! -e builds ] || fail "something was built"
}

test_what_is_missing_is_named_with_its_package() {
    make_tree
    mkdir bin
    ln -s "$(command -v make)" "$(command -v gcc)" "$(command -v flex)" "$(command -v bc)" bin
    expect 1 env PATH="$PWD/bin" "$KTOLL" run --workload kbuild --param source=tree
    has err "apt-get install binutils bison"
    build 1 --param source=tree --param goal=needs-elf
    has err "gelf.h"
    has err "apt-get install libelf-dev"
}

test_too_little_room_is_refused_before_unpacking() {
    make_tree
    truncate -s "$(($(df --output=avail -k . | tail -n 1) / 4))K" huge.tar.xz
    build 1 --param source=huge.tar.xz --scratch "$PWD"
    has err "unpacking the source needs about"
    lacks err "cannot unpack"
}

test_too_little_memory_is_refused_before_building() {
    make_tree
    [ "$(awk '/^MemAvailable/ {print $2}' /proc/meminfo)" -lt $((400 << 20)) ] ||
        cannot_run "this machine has memory for any number of compilers"
    build 1 --param source=tree --param jobs=4096
    has err "--param jobs=N"
    [ ! -e builds ] || fail "something was built"
}

test_a_real_kernel() {
    need_program make gcc flex bison bc xz
    compgen -G '/usr/src/linux-source-*.tar.xz' >/dev/null ||
        cannot_run "linux-source is not installed"
    # shellcheck disable=SC2016
    build 0 --param goal=archscripts --warmup 0 --format json \
        --cleanup 'ls {dir}/out/arch/*/tools >>built; test -s {dir}/out/.config'
    has err "unpacking /usr/src/linux-source-"
    [ "$(uname -m)" != x86_64 ] || has built relocs_common.o
}

run_tests
