/* What is asked of a build, and what comes of it. */
#pragma once

#include <stdint.h>

#include "base/strlist.h"
#include "base/strmap.h"

/* What all kernels of an experiment share. Borrows everything. */
struct build_site {
    const char *source;
    const char *base_config; /* an absolute path, make targets, or NULL for ktoll's own */
    bool for_guests;         /* what a guest needs is added to the base */
    uint32_t layouts;        /* or 0 */
    bool only_checks;        /* configures what is missing, and compiles nothing */
    /* A passing line is outdated by the next. */
    void (*tell)(void *context, const char *line, bool is_passing);
    void *context;
};

/* What sets one kernel apart. Owns what it holds. All zeros is the tree as it is. */
struct kernel_order {
    char *rev;
    struct strlist patches;
    struct strmap kconfig; /* CONFIG_X -> its value as in a .config, or "n" */
};

void kernel_order_release(struct kernel_order *order);

/* Set the first two, which are borrowed. Owns the rest. */
struct built_kernel {
    const char *name;
    const struct kernel_order *order;
    char *key;    /* its name in the cache */
    char *origin; /* for people: "1a2b3c4d5e6f + fix.patch" */
    char *tree;   /* git's id of its sources */
    char *code;   /* equal for kernels that compiled to the same; NULL until it is built */
};

void built_kernel_release(struct built_kernel *kernel);
