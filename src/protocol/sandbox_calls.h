/* The kernel's interfaces to Landlock, core scheduling and shadow stacks, which the headers of
 * older systems lack. Async-signal-safe. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* The same on every architecture that ktoll runs on. */
enum { CALL_LANDLOCK_CREATE = 444, CALL_LANDLOCK_ADD_RULE = 445, CALL_LANDLOCK_RESTRICT = 446 };

/* glibc reads these from the variable when a program starts. */
#define TUNABLES_VARIABLE "GLIBC_TUNABLES"
#define TUNABLE_HWCAPS "glibc.cpu.hwcaps="
#define TUNABLE_SHSTK "glibc.cpu.x86_shstk="

/* Landlock's version, or minus errno. */
int landlock_version(void);

/* 0, or minus errno. `thread` 0 is the caller; a thread without a cookie gives 0. */
int core_cookie_get(pid_t thread, uint64_t *cookie);
/* For the calling thread, and so for all that it starts. */
int core_cookie_create(void);
