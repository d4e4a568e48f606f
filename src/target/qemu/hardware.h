/* The virtual machine that the user's options ask for, and QEMU's command line for it. */
#pragma once

#include <sched.h>

#include "target/qemu/disk.h"
#include "target/qemu/drivers.h"

struct hardware {
    enum accel accel;
    const char *cpu_model; /* borrowed */
    uint32_t vcpus;
    uint64_t memory_mib;
    bool pinned;
    cpu_set_t pins;
    double boot_timeout_s;
    double first_words_s; /* a silent console after this long means that KVM does not work */
    double patience_s;    /* a guest that answers nothing for this long is frozen */
};

/* The path of QEMU for x86-64, under its own name or RHEL's; new, or NULL. */
char *hardware_find_qemu(void);

/* Fills in the defaults. Fails with ERROR_USAGE. */
bool hardware_choose(const struct target_options *options, struct hardware *out, struct error *err);

/* A resumed run gets the guest that it began with, whatever the defaults are by then. */
void hardware_keep(struct hardware *hardware, struct checkpoint *checkpoint);

/* Unless the user chose CPUs, pins the vCPUs to the last that ktoll may use, if there are enough.
 */
void hardware_fix_cpus(struct hardware *hardware);

/* One boot. Borrows everything. */
struct boot_plan {
    const char *qemu;
    const struct hardware *hardware;
    const struct guest_needs *needs;
    const struct image *image;
    const struct disk *disk;
    const struct strlist *virtiofsd; /* unused with 9p */
    const char *append;              /* or NULL */
    const char *plugin;              /* or NULL */
    int initramfs;
};

/* The descriptors that QEMU inherits besides the plan's. */
struct wiring {
    int channel, pulse, monitor, console;
    int share; /* -1 with 9p */
    int tally; /* -1 without the plugin */
};

/* Fails with ERROR_USAGE where the kernel would not get all of the command line. */
bool hardware_arguments(const struct boot_plan *plan, const struct wiring *wiring,
                        struct strlist *argv, struct error *err);
