/* What people paste or attach about a machine, as a snapshot: `grep .`, `tail` or `cat` over files
 * of /sys and /proc, lscpu, lscpu -J and uname -a, in any mix; a kernel configuration; or a saved
 * snapshot. Each function fails with ERROR_USAGE. */
#pragma once

#include "mitigation/snapshot/snapshot.h"

/* `name` says where a configuration came from. */
bool paste_read(const struct buf *bytes, const char *name, struct snapshot *out, struct error *err);
/* The file may be compressed; "-" is standard input. */
bool paste_read_file(const char *path, struct snapshot *out, struct error *err);
