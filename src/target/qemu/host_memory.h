/* The memory that this machine has for guests. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The least of what the kernel calls available and what our cgroups allow; 0 if it cannot be told.
 * `root` goes before /proc and /sys, and is "" outside tests. */
uint64_t host_memory_available(const char *root);

/* NULL if guests' memory can get transparent huge pages, as QEMU asks, or if that cannot be told.
 * Else a warning that names the setting; new. */
char *host_memory_small_pages(const char *root, bool is_shared);
