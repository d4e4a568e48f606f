/* Which kernel an image file holds. */
#pragma once

#include "base/error.h"

/* Owns its strings, each NULL unless the image reveals it. */
struct kernel_image {
    char *banner;  /* "RELEASE (builder) #1 SMP date"; but for a bzImage, with the compiler too */
    char *release; /* as uname -r */
    char *build;   /* as uname -v */
    bool is_bzimage;
    bool is_64_bit; /* known only for a bzImage */
};

/* An x86 bzImage, or an ELF or arm64 image that may be compressed. Fails only if it is unreadable.
 */
bool kernel_image_read(const char *path, struct kernel_image *out, struct error *err);
/* Whether /proc/version reads `version` when it runs. The image must have a banner. */
bool kernel_image_runs_as(const struct kernel_image *image, const char *version);
void kernel_image_release(struct kernel_image *image);

/* The RELEASE of "installed:RELEASE", borrowed; NULL for a file, or for NULL. */
const char *kernel_installed_release(const char *kernel);
