#include "target/qemu/initramfs.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "protocol/guest_layout.h"
#include "target/qemu/modules.h"

struct packer {
    struct archive *archive;
    bool failed;
};

static struct archive_entry *entry_new(const char *path, mode_t mode)
{
    struct archive_entry *entry = archive_entry_new();

    archive_entry_set_pathname(entry, path + strlen("/"));
    archive_entry_set_mode(entry, mode);
    archive_entry_set_nlink(entry, 1);
    archive_entry_set_size(entry, 0);
    return entry;
}

/* Frees the entry. */
static void pack(struct packer *packer, struct archive_entry *entry)
{
    packer->failed |= archive_write_header(packer->archive, entry) != ARCHIVE_OK;
    archive_entry_free(entry);
}

static void pack_file(struct packer *packer, const char *path, mode_t mode, const struct buf *bytes)
{
    struct archive_entry *entry = entry_new(path, AE_IFREG | mode);

    archive_entry_set_size(entry, (la_int64_t)bytes->size);
    pack(packer, entry);
    packer->failed |=
        archive_write_data(packer->archive, buf_str(bytes), bytes->size) != (la_ssize_t)bytes->size;
}

static void pack_skeleton(struct packer *packer)
{
    static const char *const folders[] = {"/dev", GUEST_HOME, GUEST_MODULES};
    struct archive_entry *console = entry_new("/dev/console", AE_IFCHR | 0600);
    struct archive_entry *init = entry_new("/init", AE_IFLNK | 0777);

    for (size_t i = 0; i < COUNT_OF(folders); i++)
        pack(packer, entry_new(folders[i], AE_IFDIR | 0755));
    archive_entry_set_rdev(console, makedev(5, 1));
    pack(packer, console);
    /* A link, so that the agent's own path stays valid after it has changed its root. */
    archive_entry_set_symlink(init, GUEST_AGENT);
    pack(packer, init);
}

static void pack_settings(struct packer *packer, const struct guest_needs *needs)
{
    SCOPED(buf_release) struct buf environment = {0};
    const struct buf empty = {0};

    for (char **variable = environ; *variable; variable++)
        buf_add(&environment, *variable, strlen(*variable) + 1);
    pack_file(packer, GUEST_ENVIRONMENT, 0600, &environment);
    if (needs->over_9p)
        pack_file(packer, GUEST_WANTS_9P, 0644, &empty);
    if (needs->network)
        pack_file(packer, GUEST_WANTS_NETWORK, 0644, &empty);
    if (needs->marks)
        pack_file(packer, GUEST_WANTS_MARKS, 0644, &empty);
}

static bool write_archive(int fd, const struct buf *agent, const struct modules *modules,
                          const struct guest_needs *needs, struct error *err)
{
    struct packer packer = {.archive = archive_write_new()};

    packer.failed = archive_write_set_format_cpio_newc(packer.archive) != ARCHIVE_OK ||
                    archive_write_open_fd(packer.archive, fd) != ARCHIVE_OK;
    pack_skeleton(&packer);
    pack_settings(&packer, needs);
    pack_file(&packer, GUEST_AGENT, 0755, agent);
    for (size_t i = 0; i < modules->count; i++) {
        SCOPED(mem_free)
        char *path = text_format(GUEST_MODULES "/%zu-%s.ko", i, modules->items[i].name);

        pack_file(&packer, path, 0644, &modules->items[i].bytes);
    }
    packer.failed |= archive_write_close(packer.archive) != ARCHIVE_OK;
    if (packer.failed) {
        const char *why = archive_error_string(packer.archive);

        error_record(err, ERROR_FAILED, "cannot write the initramfs: %s", why ? why : "no memory");
    }
    archive_write_free(packer.archive);
    return !packer.failed;
}

bool initramfs_build(const char *agent, const struct image *image, const struct guest_needs *needs,
                     int *out, struct error *err)
{
    SCOPED(buf_release) struct buf program = {0};
    SCOPED(strlist_release) struct strlist wanted = {0};
    SCOPED(modules_release) struct modules modules = {0};
    SCOPED(fd_close) int fd = memfd_create("initramfs", MFD_CLOEXEC);

    if (fd < 0)
        return error_errno(err, ERROR_FAILED, "cannot make the initramfs");
    drivers_modules(image, needs, &wanted);
    if (image->modules && wanted.count && !modules_collect(image->modules, &wanted, &modules, err))
        return false;
    if (!file_read(agent, SIZE_MAX, &program, err) ||
        !write_archive(fd, &program, &modules, needs, err))
        return false;
    *out = fd_take(&fd);
    return true;
}
