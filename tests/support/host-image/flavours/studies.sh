# shellcheck shell=bash disable=SC2154 # sourced by ../make
# A host for the example studies: a second kernel, PostgreSQL and sysbench, a compiler, and in
# /usr/src as much of Linux as it takes to make the goal archscripts. An emulated compiler is so
# slow that it does not optimise, and configures from one small Kconfig file.
packages+=(bc bison flex gcc libc6-dev make postgresql sysbench)

after_configuring() {
    local parts=(Makefile Kbuild Kconfig kernel/Kconfig.hz scripts tools/include
        arch/x86/{'Makefile*',tools})
    echo 'SetEnv HOSTCFLAGS=-O0 KBUILD_KCONFIG=kernel/Kconfig.hz' >>"$root/etc/ssh/sshd_config"
    add_kernel "$("$here/../../../scripts/fetch-kernels" 6.12)"
    tar -x -f /usr/src/linux-source-6.1.tar.xz -C "$work" --wildcards "${parts[@]/#/linux-source-6.1/}"
    tar -c -f "$root/usr/src/linux-source-6.1.tar" -C "$work" linux-source-6.1
    ln -s gcc "$root/usr/bin/cc"
    chmod 1777 "$root/tmp" "$root/var/tmp"
}
