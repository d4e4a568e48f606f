/* A machine whose next boot ktoll arranges, and the ways to arrange it. */
#pragma once

#include "base/buf.h"
#include "link/link.h"

/* Borrows all. */
struct boot_host {
    struct link *link;
    const char *name;   /* unique to the run and the host; marks whatever ktoll puts there */
    const char *folder; /* private, and survives a boot */
};

/* What every script starts with, for one that must run without ktoll: it takes the private folder
 * and the name as its first arguments. */
extern const char boot_host_prelude[];

/* Runs a shell script as root with `set -e`. It starts in the private folder, whose name is in
 * $name, and gets the arguments up to a NULL. Its output goes to `out` (or NULL), trimmed; if it
 * fails, that is the error's message. The kind is ERROR_STATE unless it was killed or lost. */
__attribute__((sentinel)) bool boot_host_script(const struct boot_host *machine, const char *script,
                                                char **out, struct error *err, ...);

/* Paths are on the machine. Borrows all. */
struct boot_entry {
    const char *kernel;
    const char *initrd; /* empty for none */
    const char *line;
};

/* Every method is one-shot: the boot after ours, however it comes about, is the default. */
struct boot_method_ops {
    const char *name;
    /* A script that changes nothing, and fails where a one-shot boot cannot be had. */
    const char *check;
    /* A script that fails if the kernel in $1 is sure not to be loaded. */
    const char *vet;
    /* `safe` is the boot that was found, for a loader that finds it cannot keep the promise; its
     * kernel is empty if that is not installed. */
    bool (*arm)(const struct boot_host *machine, const struct boot_entry *entry,
                const struct boot_entry *safe, struct error *err);
    /* A script that undoes `arm`, or any part of it, before or after the boot or a power cut. */
    const char *disarm;
    bool stays_armed;         /* something of it outlasts the boot */
    const char *systemd_verb; /* the orderly shutdown that leads to the armed boot */
    const char *words;        /* that it needs on a variant's command line; or NULL */
};

extern const struct boot_method_ops boot_kexec, boot_grub, boot_systemd_boot;

/* Microcode that is kept in /boot outside the initrd, under the names that grub-mkconfig knows. */
#define BOOT_MICROCODE \
    "intel-uc.img intel-ucode.img amd-uc.img amd-ucode.img early_ucode.cpio microcode.cpio"

/* Defines the shell function `is_agent PID`, for the agent in $folder. */
#define BOOT_IS_AGENT                                                                         \
    "is_agent() {\n"                                                                          \
    "    for file in \"$folder\"/ktoll-agent*; do [ /proc/$1/exe -ef \"$file\" ] && return; " \
    "done\n"                                                                                  \
    "}\n"

/* On the command line of `safe`, when that was booted in place of the entry; its value is the
 * machine's `name`. */
#define BOOT_STUCK_PARAMETER "ktoll.stuck"
