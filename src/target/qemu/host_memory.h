/* How much memory this machine has left for guests. */
#pragma once

#include <stdint.h>

/* The least of what the kernel calls available and what our cgroups allow; 0 if it cannot be told.
 * `root` goes before /proc and /sys, and is "" outside tests. */
uint64_t host_memory_available(const char *root);
