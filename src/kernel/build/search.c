#include "kernel/build/search.h"

#include "base/file.h"
#include "base/text.h"

#define git(search, ...) \
    repository_git(&(search)->repository, (struct git_place){0}, __VA_ARGS__, NULL)

bool search_start(struct search *search, const char *good, const char *bad, struct error *err)
{
    if (!tree_remove(search->repository.folder, err) ||
        !repository_open(&search->repository, err) ||
        !git(search, NULL, err, "update-ref", "--no-deref", "HEAD", bad))
        return false;
    if (git(search, NULL, err, "bisect", "start", "--no-checkout", bad, good))
        return true;
    err->kind = err->kind == ERROR_FAILED ? ERROR_USAGE : err->kind;
    return error_wrap(err, "git cannot bisect between these commits");
}

/* The first that git lists is the one known to be bad. */
static bool has_untested(const struct search *search, const struct strlist *candidates)
{
    for (size_t i = 1; i < candidates->count; i++) {
        if (!strlist_find(&search->skipped, candidates->items[i], NULL))
            return true;
    }
    return false;
}

static bool list_candidates(const struct search *search, struct strlist *out, struct error *err)
{
    SCOPED(mem_free) char *list = NULL;

    if (!git(search, &list, err, "rev-list", "--topo-order", "refs/bisect/bad", "--not",
             "--glob=refs/bisect/good-*"))
        return false;
    strlist_split(out, list, "\n");
    return true;
}

bool search_look(const struct search *search, struct strlist *candidates, char **next,
                 struct error *err)
{
    return list_candidates(search, candidates, err) &&
           (!has_untested(search, candidates) ||
            git(search, next, err, "rev-parse", "BISECT_HEAD"));
}

bool search_mark(struct search *search, const char *commit, const char *result, struct error *err)
{
    SCOPED(strlist_release) struct strlist candidates = {0};
    struct error later;

    if (text_equal(result, "skip"))
        strlist_add(&search->skipped, commit);
    /* git also fails when only skipped commits are left, which is an answer. */
    return git(search, NULL, err, "bisect", result, commit) ||
           (search->skipped.count && list_candidates(search, &candidates, &later) &&
            candidates.count > 1 && !has_untested(search, &candidates)) ||
           error_wrap(err, "git bisect cannot go on");
}

bool search_subject(const struct search *search, const char *commit, char **out, struct error *err)
{
    return git(search, out, err, "log", "-1", "--format=%s", commit);
}

void search_release(struct search *search)
{
    strlist_release(&search->skipped);
}
