/* `git bisect`, in a repository of its own and without a checkout. */
#pragma once

#include "base/strlist.h"
#include "kernel/build/repository.h"

/* Set the repository. Owns the list. */
struct search {
    struct repository repository;
    struct strlist skipped;
};

/* From the beginning, whatever the folder holds. Both are full ids. */
bool search_start(struct search *search, const char *good, const char *bad, struct error *err);
/* Adds the commits that may be the first bad one. *next is the one to test, new; or NULL at the
 * end. */
bool search_look(const struct search *search, struct strlist *candidates, char **next,
                 struct error *err);
/* `result` is "good", "bad" or "skip". */
bool search_mark(struct search *search, const char *commit, const char *result, struct error *err);
/* New. */
bool search_subject(const struct search *search, const char *commit, char **out, struct error *err);
void search_release(struct search *search);
