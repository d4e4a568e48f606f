/* From addresses to the functions of a running kernel, by its own list of symbols. */
#pragma once

#include <stdint.h>

#include "base/memory.h"

#define FUNCTION_USER "[user]"       /* all code outside the kernel */
#define FUNCTION_UNKNOWN "[unknown]" /* kernel code without a symbol */
#define FUNCTION_BPF                                                            \
    "[bpf or seccomp]" /* they lie among each other, and a filter has no symbol \
                        */

/* Instructions or seconds that were spent at an address. */
struct hit {
    uint64_t address;
    double amount;
};

/* The owner frees `items`. */
struct hits {
    VEC_FIELDS(struct hit);
};

struct symbol {
    uint64_t address;
    const char *name;
    const char *module; /* or NULL */
};

/* Owns the text, in which the names lie. All zeros is empty. */
struct symbols {
    VEC_FIELDS(struct symbol); /* by address */
    char *text;
};

/* Takes over the text of /proc/kallsyms, and borrows that of /proc/modules. It stays empty if the
 * kernel hides its addresses. */
void symbols_parse(char *kallsyms, const char *modules, struct symbols *out);
/* Borrowed, and without a compiler's suffix such as ".isra.0". */
const char *symbols_function_at(const struct symbols *symbols, uint64_t address);
void symbols_release(struct symbols *symbols);
