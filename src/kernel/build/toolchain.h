/* The programs that build a kernel, as the kernel's own LLVM and CROSS_COMPILE choose them. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"
#include "base/strmap.h"

enum toolchain_part { TOOLCHAIN_COMPILER, TOOLCHAIN_LINKER, TOOLCHAIN_ARCHIVER };

/* New. */
char *toolchain_program(enum toolchain_part part);
/* Names everything that is missing, with its package: what any build needs, or with a `config` what
 * that adds. */
bool toolchain_check(const struct strmap *config, struct error *err);
/* Appends the versions and the variables that decide the code. */
bool toolchain_describe(struct buf *out, struct error *err);
