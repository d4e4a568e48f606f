#include "agent/operations.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/kernel_log.h"
#include "base/static_keys.h"
#include "base/text.h"

static const char *path_of(const struct message *request)
{
    const char *path = message_text(request, "path");

    return path ? path : "";
}

bool op_read(struct agent *agent, const struct message *request, struct message *reply,
             struct error *err)
{
    SCOPED(buf_release) struct buf data = {0};
    SCOPED(fd_close) int fd = open(path_of(request), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    const off_t offset = message_int(request, "offset");

    (void)agent;
    /* A negative offset counts from the end; a shorter file is read from its start. */
    if (fd >= 0 && offset != 0)
        lseek(fd, offset, offset < 0 ? SEEK_END : SEEK_SET);
    if (fd < 0 || !fd_read_some(fd, (size_t)message_int(request, "limit"), &data))
        return error_errno(err, ERROR_FAILED, "cannot read '%s'", path_of(request));
    message_add_bytes(reply, "data", buf_str(&data), data.size);
    return true;
}

static bool set_access(int fd, const struct message *request)
{
    const uid_t uid = (uid_t)message_int(request, "uid");

    return (uid == 0 || geteuid() != 0 || fchown(fd, uid, uid) == 0) &&
           fchmod(fd, (mode_t)message_int(request, "mode")) == 0;
}

bool op_write(struct agent *agent, const struct message *request, struct message *reply,
              struct error *err)
{
    const int how = message_int(request, "append") ? O_APPEND : O_CREAT | O_TRUNC;
    SCOPED(fd_close) int fd = open(path_of(request), O_WRONLY | O_NOFOLLOW | O_CLOEXEC | how, 0600);
    const struct field *data = message_field(request, "data");

    (void)agent, (void)reply;
    if (fd < 0 || !data || !fd_write_all(fd, data->value, data->size) ||
        (message_field(request, "mode") && !set_access(fd, request)))
        return error_errno(err, ERROR_FAILED, "cannot write '%s'", path_of(request));
    return true;
}

bool op_list(struct agent *agent, const struct message *request, struct message *reply,
             struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};

    (void)agent;
    if (!dir_list(path_of(request), &names, err))
        return false;
    message_add_list(reply, "name", &names);
    return true;
}

bool op_stat(struct agent *agent, const struct message *request, struct message *reply,
             struct error *err)
{
    struct stat info;
    struct statfs filesystem;

    (void)agent;
    if (stat(path_of(request), &info) < 0)
        return errno == ENOENT || errno == ENOTDIR ||
               error_errno(err, ERROR_FAILED, "cannot look at '%s'", path_of(request));
    message_add_int(reply, "mode", info.st_mode);
    message_add_int(reply, "size", info.st_size);
    message_add_int(reply, "changed", info.st_ctim.tv_sec * 1000000000 + info.st_ctim.tv_nsec);
    if (statfs(path_of(request), &filesystem) == 0) {
        message_add_int(reply, "free", (int64_t)filesystem.f_bavail * filesystem.f_bsize);
        message_add_int(reply, "filesystem", filesystem.f_type);
    }
    return true;
}

bool op_make_dir(struct agent *agent, const struct message *request, struct message *reply,
                 struct error *err)
{
    const char *path = path_of(request);
    struct stat info;

    (void)agent, (void)reply;
    if (!dir_make(path, (mode_t)message_int(request, "mode"), err))
        return false;
    SCOPED(fd_close) int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &info) < 0)
        return error_errno(err, ERROR_FAILED, "cannot use the folder '%s'", path);
    if (info.st_uid != geteuid() && info.st_uid != (uid_t)message_int(request, "uid"))
        return error_set(err, ERROR_FAILED, "the folder '%s' belongs to another user", path);
    if (!set_access(fd, request))
        return error_errno(err, ERROR_FAILED, "cannot set the rights of '%s'", path);
    return true;
}

bool op_remove(struct agent *agent, const struct message *request, struct message *reply,
               struct error *err)
{
    (void)agent, (void)reply;
    return tree_remove(path_of(request), err);
}

bool op_remove_at_exit(struct agent *agent, const struct message *request, struct message *reply,
                       struct error *err)
{
    /* The agent that undoes an abandoned journal has another working folder. */
    SCOPED(mem_free) char *path = path_absolute(path_of(request));

    (void)reply;
    if (!*path_of(request))
        return error_set(err, ERROR_FAILED, "no path was given");
    return journal_tree(agent->journal, path, err);
}

bool op_find_program(struct agent *agent, const struct message *request, struct message *reply,
                     struct error *err)
{
    const char *more = message_text(request, "more");
    SCOPED(mem_free) char *found = program_find(path_of(request), getenv("PATH"));

    (void)agent, (void)err;
    if (!found && more)
        found = program_find(path_of(request), more);
    message_add(reply, "path", found);
    return true;
}

bool op_kernel_log(struct agent *agent, const struct message *request, struct message *reply,
                   struct error *err)
{
    SCOPED(buf_release) struct buf log = {0};

    (void)agent, (void)request;
    if (!kernel_log_read(&log, err))
        return false;
    message_add_bytes(reply, "data", buf_str(&log), log.size);
    return true;
}

bool op_static_keys(struct agent *agent, const struct message *request, struct message *reply,
                    struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(buf_release) struct buf lines = {0};

    (void)agent;
    message_list(request, "name", &names);
    if (!static_keys_read("/proc", &names, &lines, err))
        return false;
    message_add_bytes(reply, "data", buf_str(&lines), lines.size);
    return true;
}
