#include "target/qemu/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"

enum { MIB = 1 << 20, COPY_STEP = 64 * MIB, FORMAT_TIMEOUT_S = 120 };

/* Named in full, since the host's defaults may be too new for the guest's kernel. */
static const char features[] = "none,has_journal,extent,huge_file,flex_bg,uninit_bg,dir_nlink,"
                               "extra_isize,sparse_super,large_file,filetype,dir_index,ext_attr";

static uint64_t default_size(int fd)
{
    const uint64_t least = 64ULL * MIB, most = 256ULL * 1024 * MIB;
    struct statvfs space;

    if (fstatvfs(fd, &space) < 0)
        return most;
    const uint64_t bytes = space.f_bavail * space.f_frsize / 10 * 9;
    if (bytes < least)
        return least;
    return bytes < most ? bytes : most;
}

static bool format(int fd, struct error *err)
{
    SCOPED(mem_free)
    char *search = text_format("%s:/usr/sbin:/sbin", getenv("PATH") ? getenv("PATH") : "/bin");
    SCOPED(mem_free) char *program = program_find("mke2fs", search);
    SCOPED(strlist_release) struct strlist argv = {0};
    SCOPED(buf_release) struct buf output = {0};
    int status = 0;

    if (!program)
        return error_set(err, ERROR_FAILED, "cannot find mke2fs; install e2fsprogs");
    strlist_add_all(&argv, program, "-q", "-F", "-b", "4096", "-I", "256", "-m", "0", "-O",
                    features, "-E", "lazy_itable_init=1,lazy_journal_init=1", NULL);
    strlist_addf(&argv, "/proc/%d/fd/%d", getpid(), fd);
    if (!child_capture(&argv, FORMAT_TIMEOUT_S, &output, &status, err))
        return false;
    return status == 0 || error_set(err, ERROR_FAILED, "mke2fs failed: %s", buf_str(&output));
}

static bool make_blank(const char *folder, uint64_t bytes, struct disk *out, struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/ktoll-disk-XXXXXX", folder);

    if (!dir_make(folder, 0755, err))
        return false;
    SCOPED(fd_close) int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, ERROR_FAILED, "cannot make a file in '%s'", folder);
    SCOPED(fd_close) int direct = open(path, O_RDONLY | O_DIRECT | O_CLOEXEC);
    unlink(path);
    if (ftruncate(fd, (off_t)((bytes ? bytes : default_size(fd)) / MIB * MIB)) < 0)
        return error_errno(err, ERROR_FAILED, "cannot size a file in '%s'", folder);
    *out = (struct disk){.fd = fd_take(&fd), .direct = direct >= 0};
    return true;
}

bool disk_create(const char *folder, uint64_t bytes, struct disk *out, struct error *err)
{
    if (!make_blank(folder, bytes, out, err))
        return false;
    if (format(out->fd, err))
        return true;
    fd_close(&out->fd);
    return false;
}

/* Holes stay holes. A file system that can share blocks does so. */
static bool copy_data(int from, int to, struct error *err)
{
    for (off_t at = 0; (at = lseek(from, at, SEEK_DATA)) >= 0;) {
        const off_t left = lseek(from, at, SEEK_HOLE) - at;
        off_t to_at = at;

        if (!interrupt_check(err))
            return false;
        if (copy_file_range(from, &at, to, &to_at, (size_t)(left < COPY_STEP ? left : COPY_STEP),
                            0) <= 0)
            return error_errno(err, ERROR_FAILED, "cannot write the copy");
    }
    return errno == ENXIO || error_errno(err, ERROR_FAILED, "cannot read it");
}

bool disk_copy(const struct disk *from, const char *folder, struct disk *out, struct error *err)
{
    if (!make_blank(folder, (uint64_t)lseek(from->fd, 0, SEEK_END), out, err))
        return false;
    if (copy_data(from->fd, out->fd, err))
        return true;
    fd_close(&out->fd);
    return false;
}

bool disk_copies_fit(const struct disk *disk, size_t count)
{
    /* A visit may copy the data that it finds there. */
    const uint64_t growth = 2;
    struct statvfs space;
    struct stat info;

    return fstat(disk->fd, &info) == 0 && fstatvfs(disk->fd, &space) == 0 &&
           (uint64_t)info.st_blocks * 512 * growth * count <= space.f_bavail * space.f_frsize;
}
