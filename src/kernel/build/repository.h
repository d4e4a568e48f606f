/* A git repository of ktoll's own, which borrows the objects of the user's and writes nothing
 * there. */
#pragma once

#include "base/error.h"

/* Borrows both. */
struct repository {
    const char *source; /* the user's tree, with or without git */
    const char *folder;
};

bool source_has_git(const char *source);
/* The full id, new, of what `rev` names in the user's repository. ERROR_USAGE. */
bool source_commit(const char *source, const char *rev, char **out, struct error *err);

/* Makes it, unless it is there. Nothing else may be using it. */
bool repository_open(const struct repository *repository, struct error *err);

/* Where a command works. Both are absolute, and either may be NULL. */
struct git_place {
    const char *index, *work_tree;
};

/* Runs git with the words up to a NULL. *said is new; `said` may be NULL. */
__attribute__((sentinel)) bool repository_git(const struct repository *repository,
                                              struct git_place place, char **said,
                                              struct error *err, ...);
