#include "target/qemu/image.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "kernel/dotconfig.h"
#include "kernel/image.h"

enum { CONFIG_MOST_BYTES = 8 << 20 };

static bool is_kind(const char *path, mode_t kind)
{
    struct stat info;

    return stat(path, &info) == 0 && (info.st_mode & S_IFMT) == kind;
}

/* New, or NULL. */
static char *first_of_kind(const struct strlist *paths, mode_t kind)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (is_kind(paths->items[i], kind))
            return realpath(paths->items[i], NULL);
    }
    return NULL;
}

static bool locate(const char *kernel, char **out, struct error *err)
{
    const char *installed = kernel_installed_release(kernel);
    SCOPED(strlist_release) struct strlist places = {0};
    struct utsname system;

    if (kernel && !installed) {
        *out = realpath(kernel, NULL);
        if (!*out)
            return error_errno(err, ERROR_USAGE, "cannot find the kernel '%s'", kernel);
        return is_kind(*out, S_IFREG) ||
               error_set(err, ERROR_USAGE,
                         "the kernel '%s' is not a file; a build tree's is arch/x86/boot/bzImage",
                         kernel);
    }
    uname(&system);
    const char *release = installed ? installed : system.release;
    strlist_addf(&places, "/boot/vmlinuz-%s", release);
    strlist_addf(&places, "/lib/modules/%s/vmlinuz", release);
    *out = first_of_kind(&places, S_IFREG);
    return *out || error_set(err, ERROR_USAGE,
                             "there is no %s to boot; name a kernel image with --kernel FILE",
                             places.items[0]);
}

static bool read_release(struct image *image, struct error *err)
{
    SCOPED(kernel_image_release) struct kernel_image header = {0};

    if (!kernel_image_read(image->path, &header, err)) {
        err->kind = ERROR_USAGE;
        return error_hint(err, "Where only root may read a kernel, use a readable copy of it.");
    }
    if (!header.is_bzimage)
        return error_set(err, ERROR_USAGE,
                         "'%s' is not an x86 kernel image; use a distribution's vmlinuz, or a "
                         "build tree's arch/x86/boot/bzImage",
                         image->path);
    if (!header.is_64_bit)
        return error_set(err, ERROR_USAGE,
                         "'%s' is a 32-bit kernel, which cannot run this machine's programs; "
                         "build it with ktoll's guest.config",
                         image->path);
    image->release = text_copy(header.release);
    return image->release ||
           error_set(err, ERROR_USAGE, "the kernel '%s' does not name its release", image->path);
}

/* New; NULL unless the image is where a build left it. */
static char *build_tree_of(const char *path)
{
    static const char place[] = "/arch/x86/boot/bzImage";

    return text_ends(path, place) ? text_copy_n(path, strlen(path) - strlen(place)) : NULL;
}

static bool is_newer(const char *path, const char *other)
{
    struct stat a, b;

    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_mtime > b.st_mtime;
}

/* A wrong configuration is false evidence, so a file counts only if it can be no other image's. */
static char *config_beside(const char *path, const char *folder)
{
    const char *name = strrchr(path, '/') + 1;
    SCOPED(mem_free) char *tree = build_tree_of(path);
    SCOPED(mem_free) char *of_tree = tree ? text_format("%s/.config", tree) : NULL;
    SCOPED(strlist_release) struct strlist places = {0};

    strlist_addf(&places, "%s.config", path);
    if (text_starts(name, "vmlinuz-") || text_starts(name, "bzImage-"))
        strlist_addf(&places, "%s/config%s", folder, strchr(name, '-'));
    if (text_equal(name, "vmlinuz") || text_equal(name, "bzImage")) {
        strlist_addf(&places, "%s/.config", folder);
        strlist_addf(&places, "%s/config", folder);
    }
    if (of_tree && !is_newer(of_tree, path))
        strlist_add(&places, of_tree);
    return first_of_kind(&places, S_IFREG);
}

static bool read_config(struct image *image, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};

    if (!image->config_path)
        return true;
    if (!file_read(image->config_path, CONFIG_MOST_BYTES, &text, err)) {
        err->kind = ERROR_USAGE;
        return false;
    }
    /* A compressed one, or a mere fragment, says nothing about the options that it leaves out. */
    if (dotconfig_option(buf_str(&text), "CONFIG_X86_64") == 'y')
        image->config = buf_take(&text);
    return true;
}

static bool find_modules(struct image *image, const char *given, const char *folder,
                         struct error *err)
{
    SCOPED(mem_free) char *tree = build_tree_of(image->path);
    SCOPED(strlist_release) struct strlist places = {0};

    if (given) {
        strlist_addf(&places, "%s/lib/modules/%s", given, image->release);
        strlist_addf(&places, "%s/%s", given, image->release);
        strlist_add(&places, given);
    } else if (tree) {
        strlist_add(&places, tree);
    } else {
        strlist_addf(&places, "%s/lib/modules/%s", folder, image->release);
        strlist_addf(&places, "%s/../lib/modules/%s", folder, image->release);
        strlist_addf(&places, "%s/../usr/lib/modules/%s", folder, image->release);
        strlist_addf(&places, "%s/../%s/kernel", folder, image->release);
        strlist_addf(&places, "/lib/modules/%s", image->release);
    }
    image->modules = first_of_kind(&places, S_IFDIR);
    return image->modules || !given ||
           error_set(err, ERROR_USAGE, "--modules '%s' is not a folder", given);
}

bool image_find(const struct boot_request *boot, struct image *out, struct error *err)
{
    SCOPED(image_release) struct image image = {0};

    if (!locate(boot->kernel, &image.path, err) || !read_release(&image, err))
        return false;
    SCOPED(mem_free)
    char *folder = text_copy_n(image.path, (size_t)(strrchr(image.path, '/') - image.path));
    image.config_path = boot->config ? text_copy(boot->config) : config_beside(image.path, folder);
    if (!read_config(&image, err) || !find_modules(&image, boot->modules, folder, err))
        return false;
    if (!image.config && !boot->config)
        text_assign(&image.config_path, NULL);
    *out = image;
    image = (struct image){0};
    return true;
}

char image_option(const struct image *image, const char *symbol)
{
    if (!image->config)
        return '?';
    return dotconfig_option(image->config, symbol);
}

void image_release(struct image *image)
{
    free(image->path);
    free(image->release);
    free(image->config_path);
    free(image->config);
    free(image->modules);
    *image = (struct image){0};
}
