#include "kernel/build/sources.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

enum { SHORT_ID = 12, MOST_PATCH_BYTES = 256 << 20 };

/* ktoll's own results may lie in the tree. */
#define NO_RESULTS ":(exclude,glob)**/*.ktoll*", ":(exclude,glob)**/*.ktoll*/**"

static bool tree_of(const struct workspace *workspace, const char *commit, char **out,
                    struct error *err)
{
    SCOPED(mem_free) char *name = text_format("%s^{tree}", commit);

    return repository_git(&workspace->repository, (struct git_place){0}, out, err, "rev-parse",
                          name, NULL);
}

/* With `head`, what git tracks or would. Without, every file: Debian's .gitignore names them all.
 */
static bool record_files(struct workspace *workspace, const char *head, struct error *err)
{
    const struct repository *repository = &workspace->repository;
    SCOPED(mem_free) char *index = text_format("%s/index-of-source", workspace->git);
    SCOPED(mem_free) char *products = text_format("%s/include/config", workspace->source);
    const struct git_place place = {index, workspace->source};

    if (workspace->as_it_is)
        return true;
    if (!head && access(products, F_OK) == 0)
        return error_set(err, ERROR_USAGE,
                         "'%s' holds a build, and without git its sources cannot be told apart; "
                         "use a clean tree, or a git repository",
                         workspace->source);
    if (access(index, F_OK) != 0)
        workspace_tell(workspace, "Reading the source tree.");
    const bool added =
        head ? repository_git(repository, place, NULL, err, "read-tree", "--reset", "-i", head,
                              NULL) &&
                   repository_git(repository, place, NULL, err, "add", "-A", "--", ".", NO_RESULTS,
                                  NULL)
             : repository_git(repository, place, NULL, err, "-c", "core.bigFileThreshold=1", "add",
                              "-A", "-f", "--", ".", NO_RESULTS, ":(exclude,glob).config*", NULL);
    return (added &&
            repository_git(repository, place, &workspace->as_it_is, err, "write-tree", NULL)) ||
           error_wrap(err, "cannot read '%s'", workspace->source);
}

static bool find_base(struct workspace *workspace, struct built_kernel *kernel, struct buf *origin,
                      struct error *err)
{
    const char *rev = kernel->order->rev;
    SCOPED(mem_free) char *commit = NULL;

    if ((rev || source_has_git(workspace->source)) &&
        !(source_commit(workspace->source, rev ? rev : "HEAD", &commit, err) &&
          tree_of(workspace, commit, &kernel->tree, err)))
        return false;
    if (!rev && !record_files(workspace, commit, err))
        return false;
    buf_printf(origin, commit ? "%.*s" : "tree %.*s", SHORT_ID,
               commit ? commit : workspace->as_it_is);
    if (!rev && commit && !text_equal(kernel->tree, workspace->as_it_is))
        buf_puts(origin, "-dirty");
    if (!rev)
        text_assign(&kernel->tree, workspace->as_it_is);
    return true;
}

/* A mail client may have saved it with CR LF, which its own lines show, or without its last line
 * end. */
static bool copy_patch(const char *path, const char *copy, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};
    size_t kept = 0;

    if (!file_read(path, MOST_PATCH_BYTES, &text, err))
        return false;
    if (!text_ends(buf_str(&text), "\n"))
        buf_putc(&text, '\n');
    const char *heading = strstr(buf_str(&text), "\n+++ ");
    const bool has_returns = heading && heading[1 + strcspn(heading + 1, "\r\n")] == '\r';
    for (size_t i = 0; i < text.size; i++) {
        if (!has_returns || text.data[i] != '\r' || text.data[i + 1] != '\n')
            text.data[kept++] = text.data[i];
    }
    return file_write(copy, buf_str(&text), kept, 0644, err);
}

static bool apply_patches(const struct workspace *workspace, struct built_kernel *kernel,
                          struct buf *origin, struct error *err)
{
    const struct repository *repository = &workspace->repository;
    const struct strlist *patches = &kernel->order->patches;
    SCOPED(mem_free) char *index = text_format("%s/index-of-patches", workspace->git);
    SCOPED(mem_free) char *copy = text_format("%s/patch", workspace->folder);
    const struct git_place place = {index};

    if (!repository_git(repository, place, NULL, err, "read-tree", kernel->tree, NULL))
        return false;
    for (size_t i = 0; i < patches->count; i++) {
        if (!copy_patch(patches->items[i], copy, err) ||
            !repository_git(repository, place, NULL, err, "apply", "--cached",
                            "--whitespace=nowarn", copy, NULL)) {
            err->kind = err->kind == ERROR_FAILED ? ERROR_USAGE : err->kind;
            return error_wrap(err, "cannot apply '%s' to %s", patches->items[i], buf_str(origin));
        }
        buf_printf(origin, " + %s", basename(patches->items[i]));
    }
    mem_free(&kernel->tree);
    return repository_git(repository, place, &kernel->tree, err, "write-tree", NULL);
}

bool sources_find(struct workspace *workspace, struct built_kernel *kernel, struct error *err)
{
    SCOPED(buf_release) struct buf origin = {0};

    if (!find_base(workspace, kernel, &origin, err) ||
        (kernel->order->patches.count && !apply_patches(workspace, kernel, &origin, err)))
        return false;
    kernel->origin = buf_take(&origin);
    return true;
}

bool sources_check_out(const struct workspace *workspace, const char *tree, struct error *err)
{
    return repository_git(&workspace->repository, (struct git_place){NULL, workspace->tree}, NULL,
                          err, "read-tree", "--reset", "-u", tree, NULL) ||
           error_wrap(err, "cannot copy the sources to '%s'", workspace->tree);
}

bool sources_check_links(const struct workspace *workspace, struct error *err)
{
    SCOPED(tool_release) struct tool find = {0};

    strlist_add_all(&find.words, "find", workspace->tree, "-lname", "/*", "-printf", "%P", "-quit",
                    NULL);
    return tool_run(&find, ERROR_FAILED, err) &&
           (find.said.size == 0 || error_set(err, ERROR_USAGE,
                                             "'%s' is a link out of the tree, so a change behind "
                                             "it would go unseen; put the files there",
                                             buf_str(&find.said)));
}
