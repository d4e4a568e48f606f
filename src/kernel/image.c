#include "kernel/image.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "kernel/unpack.h"

#define BANNER_START "Linux version "

enum {
    /* From the kernel's Documentation/arch/x86/boot.rst. */
    X86_SETUP = 0x200,
    X86_MAGIC = 0x202,
    X86_VERSION_POINTER = 0x20e,
    X86_LOAD_FLAGS = 0x236,
    X86_IS_64_BIT = 1,
    HEADER_BYTES = 128 << 10,
    IMAGE_BYTES = 256 << 20,
};

/* A kernel also holds a draft without the build's number or date, so the longest one counts. */
static void read_banner(const char *text, struct kernel_image *out)
{
    SCOPED(mem_free) char *line = text_copy_n(text, strcspn(text, "\n"));
    const size_t size = strcspn(line, " /");
    const char *build = strstr(text_trim(line), " #");

    if (!isdigit((unsigned char)*text) || text[size] != ' ' ||
        (out->banner && strlen(out->banner) >= strlen(line)))
        return;
    text_assign(&out->banner, line);
    text_assign(&out->build, build && isgraph((unsigned char)build[2]) ? build + 1 : NULL);
    line[size] = '\0';
    text_assign(&out->release, line);
}

static void search_unpacked(const char *path, struct kernel_image *out)
{
    SCOPED(buf_release) struct buf bytes = {0};
    struct error ignored; /* what could be unpacked may still hold it */

    unpack_file(path, IMAGE_BYTES, &bytes, &ignored);
    for (const char *at = buf_str(&bytes), *end = at + bytes.size;
         (at = memmem(at, (size_t)(end - at), BANNER_START, strlen(BANNER_START)));) {
        at += strlen(BANNER_START);
        read_banner(at, out);
    }
}

bool kernel_image_read(const char *path, struct kernel_image *out, struct error *err)
{
    SCOPED(buf_release) struct buf header = {0};

    if (!file_read(path, HEADER_BYTES, &header, err))
        return false;
    const unsigned char *bytes = (const unsigned char *)buf_str(&header);
    out->is_bzimage = header.size > X86_LOAD_FLAGS && memcmp(bytes + X86_MAGIC, "HdrS", 4) == 0;
    if (!out->is_bzimage) {
        search_unpacked(path, out);
        return true;
    }
    const size_t at =
        X86_SETUP + bytes[X86_VERSION_POINTER] + ((size_t)bytes[X86_VERSION_POINTER + 1] << 8);
    out->is_64_bit = bytes[X86_LOAD_FLAGS] & X86_IS_64_BIT;
    if (at < header.size)
        read_banner(header.data + at, out);
    return true;
}

bool kernel_image_runs_as(const struct kernel_image *image, const char *version)
{
    SCOPED(mem_free)
    char *start =
        text_format(BANNER_START "%s ", image->is_bzimage ? image->release : image->banner);
    SCOPED(mem_free) char *spaced = text_format("%s ", version);

    return text_starts(spaced, start) && (!image->build || text_ends(version, image->build));
}

void kernel_image_release(struct kernel_image *image)
{
    free(image->banner);
    free(image->release);
    free(image->build);
    *image = (struct kernel_image){0};
}

const char *kernel_installed_release(const char *kernel)
{
    return kernel && text_starts(kernel, "installed:") ? strchr(kernel, ':') + 1 : NULL;
}
