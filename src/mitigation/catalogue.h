/* Every mitigation and hardening option that ktoll knows: one row each. All of it is static. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/buf.h"
#include "protocol/job.h"

/* Bits. */
enum arch { ARCH_UNKNOWN = 0, ARCH_X86 = 1, ARCH_ARM64 = 2, ARCH_OTHER = 4, ARCH_ANY = 7 };

enum mitigation_kind { KIND_CPU, KIND_HARDENING, KIND_BUILD, KIND_VECTOR };

/* Bits. */
enum attack_vector {
    VECTOR_USER_KERNEL = 1,
    VECTOR_USER_USER = 2,
    VECTOR_GUEST_HOST = 4,
    VECTOR_GUEST_GUEST = 8,
    VECTOR_CROSS_THREAD = 16,
    VECTORS_HOST = VECTOR_USER_KERNEL | VECTOR_GUEST_HOST,
    VECTORS_PEER = VECTOR_USER_USER | VECTOR_GUEST_GUEST,
    VECTORS_GUEST = VECTOR_GUEST_HOST | VECTOR_GUEST_GUEST,
    VECTORS_ALL = VECTORS_HOST | VECTORS_PEER | VECTOR_CROSS_THREAD,
};

/* Kernel parameters. NULL where there is none; ON may then still be the kernel's default. */
struct boot_switch {
    const char *on, *off;
    const char *force; /* turns it on where the CPU is not affected */
    const char *mode;  /* the one that `on` selects, where a machine may run another by default */
};

struct knob_switch {
    const char *paths[3]; /* the first that exists is used */
    const char *on, *off;
};

struct reading_context;
struct finding;

struct mitigation {
    const char *id;
    const char *aliases[3];
    const char *title;    /* "page table isolation" */
    const char *protects; /* against what: "Meltdown: user code reading kernel memory" */
    const char *paid_at;  /* "kernel entry and exit, TLB misses" */
    enum mitigation_kind kind;
    unsigned archs;
    /* Much of its cost lies in what the hardware does (flushes, lost prediction), which no count of
     * instructions shows. */
    bool hardware_cost;

    bool has_process_switch;
    enum process_switch process_switch;
    struct knob_switch knob;
    struct boot_switch x86, arm64; /* hardening rows have only `x86`, which serves everywhere */

    const char *group;    /* rows that share one cannot be switched apart reliably; or NULL */
    const char *parent;   /* switching that id off takes this one with it; or NULL */
    const char *coupling; /* the above in words; or NULL */
    const char *forces;   /* that id is on while this one is; or NULL */
    /* A vector's own bit; or the vectors that a CPU mitigation runs for, any one of which keeps it
     * on. mitigations= leaves a row without any alone. */
    unsigned vectors;

    const char *file;        /* under /sys/devices/system/cpu/vulnerabilities; or NULL */
    const char *built_by[3]; /* any of these symbols, less CONFIG_, builds it; none: always built */
    const char *default_by;  /* the symbol that turns it on by default; or NULL */
    /* The kernel's variables that are set while it is on, or in other versions off; or NULL. */
    const char *key_on, *key_off;
    const char *evidence; /* where its state is read, in words */
    void (*read)(const struct reading_context *context, struct finding *out);
};

size_t catalogue_count(void);
const struct mitigation *catalogue_at(size_t index);
/* By id or alias; or NULL. */
const struct mitigation *catalogue_find(const char *id);
/* The row that a symbol of the kernel's configuration, less CONFIG_, builds or turns on; or NULL.
 */
const struct mitigation *catalogue_find_symbol(const char *symbol);
/* The id that `word` is most likely a slip for, or NULL. */
const char *catalogue_nearest(const char *word);

const struct boot_switch *mitigation_boot_switch(const struct mitigation *row, enum arch arch);
/* Appends "prctl; boot: pti=on / pti=off", or "none". ARCH_ANY gives every architecture's. */
void mitigation_describe_switches(const struct mitigation *row, enum arch arch, struct buf *out);
/* Switching one may move the other: one group, parent and child, or a vector that it serves. */
bool mitigations_coupled(const struct mitigation *a, const struct mitigation *b);
