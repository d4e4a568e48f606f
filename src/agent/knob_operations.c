#include "agent/operations.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "agent/knob.h"
#include "base/text.h"

/* A second ktoll would take our value for the old one, and "restore" it after we have gone. */
static bool lock(struct agent *agent, const char *path, struct error *err)
{
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

    if (fd < 0)
        return true;
    *VEC_ADD(&agent->knob_locks) = fd;
    if (flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return error_set(err, ERROR_STATE, "another ktoll is changing %s; wait for it to end",
                         path);
    return true;
}

bool op_set_knobs(struct agent *agent, const struct message *request, struct message *reply,
                  struct error *err)
{
    SCOPED(strlist_release) struct strlist paths = {0};
    SCOPED(strlist_release) struct strlist values = {0};

    (void)reply;
    message_list(request, "path", &paths);
    message_list(request, "value", &values);
    for (size_t i = 0; i < paths.count; i++) {
        SCOPED(mem_free) char *old = NULL;
        size_t first;

        if (strlist_find(&paths, paths.items[i], &first) && first < i)
            continue;
        if (!lock(agent, paths.items[i], err))
            return false;
        if (knob_read(paths.items[i], &old, err)) {
            const bool changes = i < values.count && !text_equal(old, values.items[i]);

            if (!journal_knob(agent->journal, paths.items[i], old, err) ||
                (changes && !knob_rehearse(paths.items[i], old, err)))
                return false;
        } else if (i < values.count) {
            err->kind = ERROR_STATE;
            return error_hint(err, "A knob is changed only if its old value can be read.");
        }
    }
    for (size_t i = 0; i < values.count && i < paths.count; i++) {
        if (!knob_write(paths.items[i], values.items[i], err))
            return false;
    }
    return true;
}

bool op_restore_knobs(struct agent *agent, const struct message *request, struct message *reply,
                      struct error *err)
{
    const bool restored = journal_restore_knobs(agent->journal, err);

    (void)request, (void)reply;
    /* Unlocked outright: keepers forked meanwhile share these descriptors. */
    for (; agent->knob_locks.count > 0; agent->knob_locks.count--) {
        const int fd = agent->knob_locks.items[agent->knob_locks.count - 1];

        flock(fd, LOCK_UN);
        close(fd);
    }
    return restored;
}
