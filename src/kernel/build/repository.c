#include "kernel/build/repository.h"

#include <stdint.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "kernel/build/tool.h"

bool source_has_git(const char *source)
{
    SCOPED(mem_free) char *path = text_format("%s/.git", source);

    return access(path, F_OK) == 0;
}

bool source_commit(const char *source, const char *rev, char **out, struct error *err)
{
    SCOPED(tool_release) struct tool git = {0};

    if (!source_has_git(source))
        return error_set(err, ERROR_USAGE, "'%s' is no git repository, so it has no revision '%s'",
                         source, rev);
    strlist_add_all(&git.words, "git", "-C", source, "rev-parse", "--verify", "--end-of-options",
                    NULL);
    strlist_addf(&git.words, "%s^{commit}", rev);
    if (!tool_run(&git, ERROR_USAGE, err))
        return error_wrap(err, "cannot find the revision '%s' in '%s'", rev, source);
    *out = buf_take(&git.said);
    return true;
}

bool repository_git(const struct repository *repository, struct git_place place, char **said,
                    struct error *err, ...)
{
    SCOPED(tool_release) struct tool git = {0};
    va_list words;

    /* Line endings, hooks and filters of the user's must not change a source. */
    strlist_add_all(&git.words, "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", NULL);
    strlist_addf(&git.words, "GIT_DIR=%s", repository->folder);
    if (place.index)
        strlist_addf(&git.words, "GIT_INDEX_FILE=%s", place.index);
    if (place.work_tree)
        strlist_addf(&git.words, "GIT_WORK_TREE=%s", place.work_tree);
    strlist_add_all(&git.words, "git", "-C", place.work_tree ? place.work_tree : repository->folder,
                    "-c", "core.compression=0", "-c", "checkout.workers=0", NULL);
    va_start(words, err);
    for (const char *word; (word = va_arg(words, const char *));)
        strlist_add(&git.words, word);
    va_end(words);
    if (!tool_run(&git, ERROR_FAILED, err))
        return false;
    if (said)
        *said = buf_take(&git.said);
    return true;
}

static bool put(const struct repository *repository, const char *name, const struct buf *text,
                struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/%s", repository->folder, name);

    return text->size ? file_write(path, text->data, text->size, 0644, err)
                      : tree_remove(path, err);
}

static bool borrow_objects(const struct repository *repository, struct error *err)
{
    SCOPED(tool_release) struct tool git = {0};
    SCOPED(buf_release) struct buf objects = {0}, shallow = {0};
    struct error absent;

    strlist_add_all(&git.words, "git", "-C", repository->source, "rev-parse", "--git-common-dir",
                    NULL);
    if (!tool_run(&git, ERROR_USAGE, err))
        return error_wrap(err, "cannot read the repository in '%s'", repository->source);
    const char *found = buf_str(&git.said);
    SCOPED(mem_free)
    char *theirs =
        *found == '/' ? text_copy(found) : text_format("%s/%s", repository->source, found);
    SCOPED(mem_free) char *boundary = text_format("%s/shallow", theirs);

    buf_printf(&objects, "%s/objects\n", theirs);
    file_read(boundary, SIZE_MAX, &shallow, &absent);
    return put(repository, "objects/info/alternates", &objects, err) &&
           put(repository, "shallow", &shallow, err);
}

/* Those of a git that was killed. */
static bool remove_locks(const struct repository *repository, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};
    bool ok = dir_list(repository->folder, &names, err);

    for (size_t i = 0; ok && i < names.count; i++)
        ok = !text_ends(names.items[i], ".lock") ||
             put(repository, names.items[i], &(struct buf){0}, err);
    return ok;
}

bool repository_open(const struct repository *repository, struct error *err)
{
    return dir_make(repository->folder, 0755, err) && remove_locks(repository, err) &&
           repository_git(repository, (struct git_place){0}, NULL, err, "init", "-q", "--bare",
                          "--template=", NULL) &&
           (!source_has_git(repository->source) || borrow_objects(repository, err));
}
