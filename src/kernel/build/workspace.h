/* The one copy of a source tree in which all its kernels are built, so that each build starts from
 * the objects of the last. */
#pragma once

#include "kernel/build/order.h"
#include "kernel/build/repository.h"
#include "kernel/build/tool.h"

/* Borrows the site, and owns the rest. */
struct workspace {
    const struct build_site *site;
    char *source, *folder; /* the user's tree, and ours */
    char *git, *tree, *out;
    struct repository repository;
    int lock;
    /* Drawn when `out` is made, as are the seed of RANDSTRUCT and the key that signs modules. */
    struct buf identity;
    char *as_it_is; /* the id of the user's files, once known */
};

/* Waits while another ktoll has it. Release it even after a failure. */
bool workspace_open(struct workspace *workspace, const struct build_site *site, struct error *err);
void workspace_release(struct workspace *workspace);

PRINTF_LIKE(2, 3) void workspace_tell(const struct workspace *workspace, const char *fmt, ...);
/* Starts `make` for the copy; the caller adds the targets. */
void workspace_make(const struct workspace *workspace, struct tool *make);
/* Replaces `to` in one step. */
bool workspace_copy_file(const char *from, const char *to, struct error *err);
