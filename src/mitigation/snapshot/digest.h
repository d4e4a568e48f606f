/* Large files, boiled down to what a snapshot keeps of them. */
#pragma once

#include "mitigation/snapshot/snapshot.h"

/* The first block less its changing lines, the counts, and the architecture if it is not known. */
void digest_cpuinfo(struct snapshot *snapshot, const char *cpuinfo);
/* The lines that bear on mitigations, without their time stamps. */
void digest_log(struct snapshot *snapshot, const char *log);
/* From ELF notes, as in /sys/kernel/notes. */
void digest_build_id(struct snapshot *snapshot, const struct buf *notes);
/* From the start of /proc/kallsyms on x86-64. */
void digest_kernel_text(struct snapshot *snapshot, const char *symbols);
/* From the names in /sys/kernel/slab. */
void digest_slab_caches(struct snapshot *snapshot, const struct strlist *names);
/* From /proc/version or the command line's BOOT_IMAGE, if it is not known. */
void digest_release(struct snapshot *snapshot);
