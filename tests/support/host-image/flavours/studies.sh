# shellcheck shell=bash disable=SC2154 # sourced by ../make
# A host for the example studies: a second kernel, PostgreSQL and sysbench, a compiler, and in
# /usr/src as much of Linux as it takes to configure it and to compile lib/ctype.c.
packages+=(bc bison flex gcc libc6-dev make postgresql sysbench)

after_configuring() {
    local parts=(Makefile Kbuild '*Kconfig*' scripts include kernel/{bounds.c,configs,time} lib/{Makefile,ctype.c}
        arch/x86/{'Makefile*',configs,entry/syscalls,include,'kernel/asm-offsets*',kvm,tools} tools/include)
    add_kernel "$("$here/../../../scripts/fetch-kernels" 6.12)"
    tar -x -f /usr/src/linux-source-6.1.tar.xz -C "$work" --wildcards "${parts[@]/#/linux-source-6.1/}"
    tar -c -f "$root/usr/src/linux-source-6.1.tar" -C "$work" linux-source-6.1
    ln -s gcc "$root/usr/bin/cc"
    chmod 1777 "$root/tmp" "$root/var/tmp"
}
