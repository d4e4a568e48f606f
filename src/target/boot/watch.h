/* A systemd service that takes a machine back when ktoll cannot: the controller has died, or a
 * variant has come up without a network. */
#pragma once

#include "target/boot/boot_host.h"

/* Borrows all. */
struct watch {
    const struct boot_method_ops *method;
    const char *scratch; /* a folder on the machine that outlasts a boot */
    double patience_s;
};

/* From now on, in any boot: once no agent has run there for `patience_s`, the service removes all
 * that the run put there, itself included, and reboots if the boot is one of ktoll's. A machine
 * without systemd, or whose /etc is read-only, goes without; *started says which. */
bool watch_start(const struct boot_host *machine, const struct watch *watch, bool *started,
                 struct error *err);
/* Undoes that, or any part of it. */
bool watch_remove(const struct boot_host *machine, struct error *err);
