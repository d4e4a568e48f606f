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
    /* Changes nothing; fails where a one-shot boot cannot be had. */
    bool (*check)(const struct boot_host *machine, struct error *err);
    /* `safe` is the boot that was found, for a loader that finds it cannot keep the promise; its
     * kernel is empty if that is not installed. */
    bool (*arm)(const struct boot_host *machine, const struct boot_entry *entry,
                const struct boot_entry *safe, struct error *err);
    /* Undoes `arm`, or any part of it, before or after the boot. */
    bool (*disarm)(const struct boot_host *machine, struct error *err);
    bool stays_armed;         /* something of it outlasts the boot */
    const char *systemd_verb; /* the orderly shutdown that leads to the armed boot */
};

extern const struct boot_method_ops boot_kexec, boot_grub;

/* On the command line of `safe`, when that was booted in place of the entry; its value is the
 * machine's `name`. */
#define BOOT_STUCK_PARAMETER "ktoll.stuck"
