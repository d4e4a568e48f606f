/* The scratch disk: a sparse ext4 image without a name, so that it goes when ktoll does. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct disk {
    int fd;
    bool direct; /* its file system lets QEMU bypass the host's page cache */
};

/* With `bytes` 0, as large as the space that is free in `folder` allows. */
bool disk_create(const char *folder, uint64_t bytes, struct disk *out, struct error *err);
/* Of a disk that no guest is using. */
bool disk_copy(const struct disk *from, const char *folder, struct disk *out, struct error *err);
/* Whether its file system has room for so many copies, and for them to grow. */
bool disk_copies_fit(const struct disk *disk, size_t count);
