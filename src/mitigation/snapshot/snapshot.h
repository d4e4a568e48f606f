/* What a machine says about itself, word for word, before any interpretation. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/strlist.h"
#include "base/strmap.h"

/* A machine to read from: this one, a captured tree, or an agent's. Paths are absolute.
 * Hooks append to `out`, and return 0 or an errno value. */
struct sysroot {
    int (*read)(void *context, const char *path, size_t limit, struct buf *out);
    int (*list)(void *context, const char *path, struct strlist *out);
    int (*kernel_log)(void *context, struct buf *out); /* may be NULL */
    void *context;
    const char *arch, *release; /* from uname; may be NULL */
    const char *task_state; /* what a new process inherits (protocol/task_state.h); may be NULL */
};

/* Owns what it holds. All zeros is empty. */
struct snapshot {
    struct strmap files;      /* path -> text */
    struct strmap unreadable; /* path -> why; a path in neither map is missing */
};

/* Everything. `extra` (or NULL) names more files to read, such as a variant's knobs. */
void snapshot_capture(const struct sysroot *root, const struct strlist *extra,
                      struct snapshot *out);
/* Reads again only what can change within one boot and bears on the mitigation state. It runs on
 * every visit, so it is cheap; on an undisturbed machine it changes nothing. */
void snapshot_refresh(const struct sysroot *root, const struct strlist *extra,
                      struct snapshot *snapshot);
/* Supplies the kernel configuration from a file on this machine, unless the kernel gave its own. */
bool snapshot_add_config(struct snapshot *snapshot, const char *path, struct error *err);

#define SNAPSHOT_HEADING "ktoll snapshot " /* how the encoded text starts */

/* As text without NUL bytes, for the results file. */
void snapshot_encode(const struct snapshot *snapshot, struct buf *out);
bool snapshot_decode(const char *text, struct snapshot *out, struct error *err);
void snapshot_release(struct snapshot *snapshot);
