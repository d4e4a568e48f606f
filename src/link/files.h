/* Files and knobs on the agent's machine. After a failure errno holds the cause. */
#pragma once

#include <sys/types.h>

#include "link/link.h"

enum remote_kind { REMOTE_MISSING, REMOTE_FILE, REMOTE_FOLDER, REMOTE_OTHER };

struct remote_info {
    enum remote_kind kind; /* links are followed */
    uint64_t size;
    int64_t changed_ns;  /* when it last changed, on its own clock */
    uint64_t free_bytes; /* on its file system, for this user */
    uint64_t filesystem; /* statfs's f_type */
};

/* Each appends to `out`: the first `limit` bytes, or the last. */
bool link_read(struct link *link, const char *path, size_t limit, struct buf *out,
               struct error *err);
bool link_read_tail(struct link *link, const char *path, size_t limit, struct buf *out,
                    struct error *err);
/* Creates or replaces; any size. With uid above 0, an agent that is root gives the file away. */
bool link_write(struct link *link, const char *path, const void *bytes, size_t size, mode_t mode,
                uint32_t uid, struct error *err);
bool link_list(struct link *link, const char *path, struct strlist *out, struct error *err);
/* A missing path is a success. */
bool link_stat(struct link *link, const char *path, struct remote_info *out, struct error *err);
/* With its parents. `mode` and `uid` (as above) are also put on a folder that exists; one that is
 * a link, or belongs to a third user, is refused. */
bool link_make_dir(struct link *link, const char *path, mode_t mode, uint32_t uid,
                   struct error *err);
/* A file or a tree; a missing one is fine. */
bool link_remove(struct link *link, const char *path, struct error *err);
/* Has the tree removed when the agent ends, however it ends. */
bool link_remove_at_exit(struct link *link, const char *path, struct error *err);
/* Looks on the agent's PATH and then in `more` (PATH-like, or NULL). *out is new, or NULL. */
bool link_find_program(struct link *link, const char *name, const char *more, char **out,
                       struct error *err);
/* For base/packages.h; new, and empty if it cannot be read. */
char *link_os_release(struct link *link);
bool link_kernel_log(struct link *link, struct buf *out, struct error *err);
/* As static_keys_read. */
bool link_static_keys(struct link *link, const struct strlist *names, struct buf *out,
                      struct error *err);

/* Journals the old value of every knob in `paths`, since one may move another, and then writes the
 * first values->count of them. Fails with ERROR_STATE if a write is refused. They are restored by
 * link_restore_knobs, when the agent ends, or by the next agent. */
bool link_set_knobs(struct link *link, const struct strlist *paths, const struct strlist *values,
                    struct error *err);
bool link_restore_knobs(struct link *link, struct error *err);
