/* What people paste or attach about a machine, as a snapshot: `grep .`, `tail` or `cat` over files
 * of /sys and /proc, lscpu, lscpu -J and uname -a, in any mix; a kernel configuration; or a saved
 * snapshot. Fails with ERROR_USAGE. */
#pragma once

#include "mitigation/snapshot/snapshot.h"

/* The file may be compressed; "-" is standard input. */
bool paste_read_file(const char *path, const char *encoding, struct snapshot *out,
                     struct error *err);
