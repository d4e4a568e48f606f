#include "kernel/build/workspace.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "kernel/build/cache.h"

void workspace_tell(const struct workspace *workspace, const char *fmt, ...)
{
    SCOPED(buf_release) struct buf line = {0};
    va_list args;

    va_start(args, fmt);
    buf_vprintf(&line, fmt, args);
    va_end(args);
    workspace->site->tell(workspace->site->context, buf_str(&line), false);
}

static bool find_source(struct workspace *workspace, struct error *err)
{
    static const char *const signs[] = {"Kbuild", "Kconfig", "Makefile", "scripts/config"};
    const char *given = workspace->site->source;

    workspace->source = realpath(given, NULL);
    if (!workspace->source)
        return error_errno(err, ERROR_USAGE, "cannot find the source tree '%s'", given);
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        SCOPED(mem_free) char *path = text_format("%s/%s", workspace->source, signs[i]);

        if (access(path, R_OK) != 0)
            return error_set(err, ERROR_USAGE,
                             "'%s' is not the top folder of an unpacked kernel tree: it has no %s",
                             given, signs[i]);
    }
    return true;
}

static bool take_lock(struct workspace *workspace, struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/lock", workspace->folder);

    workspace->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    if (workspace->lock < 0)
        return error_errno(err, ERROR_FAILED, "cannot open '%s'", path);
    for (bool told = false; flock(workspace->lock, LOCK_EX | LOCK_NB) != 0; told = true) {
        if (!told)
            workspace_tell(workspace, "Waiting for another build from this tree to end.");
        if (!clock_sleep(0.2, err))
            return false;
    }
    return true;
}

static bool find_identity(struct workspace *workspace, struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/ktoll-identity", workspace->out);

    return (access(path, F_OK) == 0 ||
            workspace_copy_file("/proc/sys/kernel/random/uuid", path, err)) &&
           file_read(path, 64, &workspace->identity, err);
}

bool workspace_open(struct workspace *workspace, const struct build_site *site, struct error *err)
{
    *workspace = (struct workspace){.site = site, .lock = -1};
    if (!find_source(workspace, err))
        return false;
    workspace->folder = cache_workspace(workspace->source);
    if (strpbrk(workspace->folder, " \t\n:"))
        return error_set(err, ERROR_USAGE,
                         "a kernel cannot be built in '%s', which has a blank or a colon; set "
                         "XDG_CACHE_HOME to another folder",
                         workspace->folder);
    workspace->git = text_format("%s/git", workspace->folder);
    workspace->tree = text_format("%s/tree", workspace->folder);
    workspace->out = text_format("%s/out", workspace->folder);
    workspace->repository = (struct repository){workspace->source, workspace->git};
    return dir_make(workspace->tree, 0755, err) && dir_make(workspace->out, 0755, err) &&
           take_lock(workspace, err) && find_identity(workspace, err) &&
           repository_open(&workspace->repository, err);
}

void workspace_release(struct workspace *workspace)
{
    if (workspace->site)
        fd_close(&workspace->lock);
    free(workspace->source);
    free(workspace->folder);
    free(workspace->git);
    free(workspace->tree);
    free(workspace->out);
    free(workspace->as_it_is);
    buf_release(&workspace->identity);
}

void workspace_make(const struct workspace *workspace, struct tool *make)
{
    cpu_set_t cpus;

    make->lock = workspace->lock;
    /* A release of its own keeps its modules apart from a host's, and reports get posted. */
    strlist_add_all(&make->words, "make", "--no-print-directory", "-C", workspace->tree,
                    "LOCALVERSION=-ktoll", "KBUILD_BUILD_USER=ktoll", "KBUILD_BUILD_HOST=ktoll",
                    NULL);
    strlist_addf(&make->words, "O=%s", workspace->out);
    strlist_addf(&make->words, "-j%d",
                 sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1);
}

bool workspace_copy_file(const char *from, const char *to, struct error *err)
{
    SCOPED(buf_release) struct buf bytes = {0};
    SCOPED(mem_free) char *draft = text_format("%s.%d", to, getpid());

    return file_read(from, SIZE_MAX, &bytes, err) &&
           file_write(draft, buf_str(&bytes), bytes.size, 0644, err) &&
           (rename(draft, to) == 0 || error_errno(err, ERROR_FAILED, "cannot write '%s'", to));
}
