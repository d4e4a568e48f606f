/* Where an experiment runs. A target enters a variant's boot and hands back a link to an agent. */
#pragma once

#include "base/strmap.h"
#include "kernel/symbols.h"
#include "link/link.h"
#include "model/checkpoint.h"
#include "model/dataset.h"
#include "model/observer.h"
#include "protocol/job.h"
#include "protocol/turns.h"

/* What a variant boots. Any string may be NULL; the specification owns them. */
struct boot_request {
    const char *variant;
    const char *kernel; /* an absolute path, or "installed:RELEASE" */
    const char *initrd, *modules, *config;
    const char *append;            /* the user's text and the parameters of boot switches */
    const struct strlist *dropped; /* words of the machine's usual line to leave out, or NULL */
};

enum accel { ACCEL_KVM, ACCEL_TCG, ACCEL_ICOUNT };
enum boot_method { BOOT_UNSET, BOOT_KEXEC, BOOT_GRUB, BOOT_SYSTEMD_BOOT, BOOT_MANUAL };

/* As the user gave them; zeros and NULLs ask for the target's defaults. Owns its strings. */
struct target_options {
    enum accel accel;
    char *cpu_model;
    uint32_t vcpus;
    uint64_t memory_bytes, disk_bytes;
    char *pin_vcpus; /* host CPU list */
    bool network;
    bool profile;
    enum boot_method boot;
    bool allow_reboot, allow_knobs;
    char *reset_command;
    char *ssh_config; /* a file for ssh -F */
    double boot_timeout_s, settle_s;
    char *scratch;
};

struct target {
    /* Set by the round loop before ops->open; borrowed. */
    const struct target_ops *ops;
    const char *address; /* "local", "qemu", "ssh://root@db1" */
    const struct target_options *options;
    const struct observer *observer;
    const char *run_id; /* letters and digits; the same after a resume */
    size_t index;       /* among the run's targets */
    /* Kept in the results file at every commit and when the run stops; the same after a resume. */
    struct checkpoint *checkpoint;

    /* Set by ops->open; target_destroy frees the strings. */
    char *host; /* its name in reports */
    enum basis basis;
    bool can_boot;        /* boot switches are allowed here, with these options */
    bool always_boots;    /* every entry is a fresh boot, so visits never share one */
    bool is_this_machine; /* it uses the controller's CPUs */
    char *scratch;        /* where timed data lives unless the user chose; NULL is /var/tmp */
    char *work_dir;       /* the working folder of users' commands; NULL is the agent's */
    char *small_pages;    /* a warning if its memory makes TLB misses dear, or NULL */
    void *state;

    /* Set by ops->enter, and borrowed: a file on this machine with the booted kernel's
     * configuration, or NULL. */
    const char *kernel_config;
    /* Likewise: a warning if the machine never came to rest after its boot, or NULL. */
    char *unrest;

    struct error not_put_back; /* what an agent reported as it left; ERROR_NONE until then */

    /* Set by the round loop before each entry. */
    uint32_t round, position;
};

/* Guests that are up together, and take turns. Call all of these from one thread. */
struct sibling_ops {
    /* NULL, or a literal that says why `count` siblings cannot take turns. */
    const char *(*why_not)(const struct target *parent, size_t count);
    /* Fills in a target like `parent`, with a copy of its disk as that is now, on the same host
     * CPUs as the other siblings. It is entered, left, closed and destroyed like any other, paused
     * or not. The parent is not entered now, and is closed last. `index` is for messages. */
    bool (*open)(struct target *parent, size_t index, struct target *sibling, struct error *err);
    /* Begins the boot that the next `enter` will ask for, and does not wait. */
    bool (*launch)(struct target *sibling, const struct boot_request *boot, struct error *err);
    /* Of an entered sibling; returns once it has taken effect. Repeating a state does nothing. */
    bool (*set_paused)(struct target *sibling, bool paused, struct error *err);
};

struct target_ops {
    const char *scheme;
    /* Optional: what can be checked before there is a kernel. */
    bool (*check)(const struct target_options *options, struct error *err);
    /* Checks what it can without connecting or booting. `boots` has one request for each variant
     * and layout, without the parameters of boot switches, and outlives the target. */
    bool (*open)(struct target *target, const struct boot_request *boots, size_t count,
                 struct error *err);
    /* Optional, and changes nothing there: names the running boot, so that two addresses of one
     * machine can be told, and settles `is_this_machine`. New; NULL if it cannot be reached. */
    char *(*identify)(struct target *target);
    /* Boots as asked; NULL asks for the machine as it is (a guest boots the first variant's
     * kernel). The link is borrowed until `leave`. May fail with ERROR_PAUSED. */
    bool (*enter)(struct target *target, const struct boot_request *boot, struct link **out,
                  struct error *err);
    /* Follows every successful `enter`. After a failure, `failure` is it, and may gain a cause. */
    void (*leave)(struct target *target, struct error *failure);
    /* Puts the machine back as it was found. With `paused`, keeps what a resume needs. Called once
     * after a successful `open`, shielded from interrupts. */
    bool (*close)(struct target *target, bool paused, struct error *err);
    /* With BASIS_INSTRUCTIONS: runs one trial as link_run does, and counts its instructions; for a
     * profile, also by address. */
    bool (*run_counted)(struct target *target, const struct job *job, const struct turns *turns,
                        struct job_result *result, struct turns_result *overall,
                        double *instructions, struct hits *hits, struct error *err);
    const struct sibling_ops *siblings; /* or NULL */
};

/* Finds the target for an address; ERROR_USAGE if there is none. Touches no machine. */
bool target_find(const char *address, const struct target_ops **out, struct error *err);
/* After `close`, or a failed `open`. */
void target_destroy(struct target *target);

/* The folder on the machine that holds scratch folders; borrowed. */
const char *target_scratch_base(const struct target *target);
/* The scratch folder that is the same after every boot and resume; new. */
char *target_lasting_scratch(const struct target *target);

/* A file that is installed beside the agent; new, or NULL. */
char *target_helper_file(const char *name);
/* The path of the agent for an architecture (NULL: this machine's); new. KTOLL_AGENT overrides
 * the one that `dynamic_ok` callers get, for sanitised builds. */
bool target_agent_program(const char *arch, bool dynamic_ok, char **out, struct error *err);
