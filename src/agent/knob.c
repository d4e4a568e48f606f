#include "agent/knob.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/file.h"
#include "base/text.h"

/* The kernel's own files, as in /proc and /sys, take no room. */
static bool is_stored(const char *path, const struct stat *info)
{
    struct statfs filesystem;

    return info->st_blocks > 0 || statfs(path, &filesystem) < 0 || filesystem.f_blocks > 0;
}

bool knob_read(const char *path, char **out, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};
    struct stat info;

    if (stat(path, &info) < 0)
        return error_errno(err, ERROR_STATE, "cannot read '%s'", path);
    if (!S_ISREG(info.st_mode))
        return error_set(err, ERROR_STATE, "%s is no knob, but a device, pipe or folder", path);
    buf_reserve(&text, 0);
    if (!file_read(path, 65536, &text, err))
        return false;
    if (is_stored(path, &info)) {
        /* Only one whole line comes back byte for byte. */
        if (strcspn(text.data, "\n") + 1 != (size_t)info.st_size || !text_ends(text.data, "\n"))
            return error_set(err, ERROR_STATE,
                             "%s is no knob, but an ordinary file that is not one whole line",
                             path);
        *out = text_copy_n(text.data, text.size - 1);
        return true;
    }

    /* "always [madvise] never" marks a choice, but a sysctl's brackets are its own text. */
    const char *open = text_starts(path, "/proc/sys/") ? NULL : strpbrk(text.data, "[(");
    const char *close = open ? strchr(open, *open == '[' ? ']' : ')') : NULL;
    *out =
        close ? text_copy_n(open + 1, (size_t)(close - open - 1)) : text_copy(text_trim(text.data));
    return true;
}

bool knob_write(const char *path, const char *value, struct error *err)
{
    SCOPED(mem_free) char *line = text_format("%s\n", value);
    SCOPED(fd_close) int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);

    if (fd < 0 || !fd_write_all(fd, line, strlen(line)))
        return error_errno(err, ERROR_STATE, "cannot write '%s' to %s", value, path);
    return true;
}

static bool holds(const struct strpair *knob)
{
    SCOPED(mem_free) char *now = NULL;
    struct error ignored;

    return knob_read(knob->key, &now, &ignored) && text_equal(now, knob->value);
}

bool knob_rehearse(const char *path, const char *old, struct error *err)
{
    if (knob_write(path, old, err))
        return true;
    if (errno != EINVAL && errno != ERANGE)
        return false;
    return error_set(err, ERROR_STATE,
                     "%s does not take back its present value '%s', so a change would be "
                     "irreversible, and ktoll refuses it",
                     path, old);
}

bool knobs_restore(const struct strmap *old, struct error *err)
{
    /* Writing one knob may move another, or be refused until another is back. */
    enum { PASSES = 3 };

    for (int pass = 0; pass < PASSES; pass++) {
        for (size_t i = old->count; i-- > 0;) {
            if (!holds(&old->items[i]))
                knob_write(old->items[i].key, old->items[i].value, err);
        }
    }
    for (size_t i = 0; i < old->count; i++) {
        if (!holds(&old->items[i]))
            return error_set(err, ERROR_FAILED,
                             "cannot restore %s to '%s'; set it by hand, or reboot",
                             old->items[i].key, old->items[i].value);
    }
    return true;
}
