#include "mitigation/snapshot/local.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/kernel_log.h"
#include "base/text.h"
#include "protocol/task_state.h"

enum { MOST_BYTES = 16 << 20 };

struct tree {
    const char *folder;
};

static int read_file(void *context, const char *path, size_t limit, struct buf *out)
{
    const struct tree *tree = context;
    SCOPED(mem_free) char *full = text_format("%s%s", tree->folder, path);
    /* A pipe in somebody's captured tree must not hang us. */
    SCOPED(fd_close) int fd = open(full, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    return fd >= 0 && fd_read_some(fd, limit, out) ? 0 : errno;
}

static int list_folder(void *context, const char *path, struct strlist *out)
{
    const struct tree *tree = context;
    SCOPED(mem_free) char *full = text_format("%s%s", tree->folder, path);
    struct error ignored;

    return dir_list(full, out, &ignored) ? 0 : errno;
}

static int read_log(void *context, struct buf *out)
{
    struct error ignored;

    (void)context;
    return kernel_log_read(out, &ignored) ? 0 : errno;
}

/* The output of dmesg, where a captured tree has it. */
static int read_saved_log(void *context, struct buf *out)
{
    return read_file(context, "/dmesg", MOST_BYTES, out);
}

void snapshot_of_this_machine(struct snapshot *out)
{
    SCOPED(buf_release) struct buf task = {0};
    struct tree tree = {""};
    struct sysroot root = {read_file, list_folder, read_log, &tree};
    struct utsname names;

    if (uname(&names) == 0) {
        root.arch = names.machine;
        root.release = names.release;
    }
    task_state_of_self(&task);
    root.task_state = buf_str(&task);
    snapshot_capture(&root, NULL, out);
}

bool snapshot_of_tree(const char *folder, struct snapshot *out, struct error *err)
{
    struct tree tree = {folder};
    const struct sysroot root = {read_file, list_folder, read_saved_log, &tree};
    struct stat info;

    if (stat(folder, &info) != 0)
        return error_errno(err, ERROR_USAGE, "cannot open '%s'", folder);
    if (!S_ISDIR(info.st_mode))
        return error_set(err, ERROR_USAGE, "'%s' is not a folder; read a file with --from", folder);
    snapshot_capture(&root, NULL, out);
    if (out->files.count)
        return true;
    snapshot_release(out);
    return error_set(err, ERROR_USAGE,
                     "'%s' holds nothing about a machine; give the folder that has proc/ and sys/ "
                     "in it",
                     folder);
}
