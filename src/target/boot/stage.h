/* Gets a variant's kernel, initrd and modules to where the machine can boot them. */
#pragma once

#include "target/boot/boot_host.h"
#include "target/boot/booted.h"

/* Owns its strings. All zeros is not staged yet. */
struct staged {
    char *kernel, *initrd; /* paths on the machine; `initrd` may be empty */
    char *release, *build; /* NULL where unknown */
    char *modules;         /* the prefix of their pieces in the private folder; or NULL */
};

/* Checks the files on this machine that `boot` names; ERROR_USAGE. */
bool stage_check_request(const struct boot_request *boot, struct error *err);

/* Finds one of the machine's own kernels, and changes nothing. */
bool stage_installed(const struct boot_host *machine, const char *release, struct staged *out,
                     struct error *err);
/* `usual` is the kernel that the run found; its `kernel` is empty if that is not installed. */
bool stage_variant(const struct boot_host *machine, const struct boot_request *boot,
                   const struct staged *usual, struct staged *out, struct error *err);
/* Before each boot, since two variants may have different modules under one release. */
bool stage_install_modules(const struct boot_host *machine, const struct staged *staged,
                           struct error *err);
/* Around the staging of a run's variants. What a power cut left half written is staged anew. */
bool stage_begin(const struct boot_host *machine, struct error *err);
bool stage_end(const struct boot_host *machine, struct error *err);
/* A script that removes what staging has put outside the private folder. */
extern const char stage_removal[];
void staged_release(struct staged *staged);
