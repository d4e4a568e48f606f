/* Copies files from this machine into a machine's private folder. */
#pragma once

#include "target/boot/boot_host.h"

/* *out is the copy's path, new. A file that is already there is not sent again. */
bool upload_file(const struct boot_host *machine, const char *path, char **out, struct error *err);
/* Sends the regular files beneath `folder` as a tar.gz, in pieces whose names start with `prefix`
 * and a dash, and sort in order. A complete set is not sent again. */
bool upload_tree(const struct boot_host *machine, const char *folder, const char *prefix,
                 struct error *err);
