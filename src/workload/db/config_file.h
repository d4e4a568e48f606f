/* A user's my.cnf or postgresql.conf, on the controller, with the files that it includes. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

/* Owns its strings. */
struct config_line {
    char *group; /* in lower case; NULL before the first */
    char *name;  /* in lower case, with _ for - and without loose_ */
    char *value; /* from its first character, past any quote; with its comment */
    char *text;  /* all of it, as the user wrote it */
};

/* All zeros is empty. */
struct config_file {
    VEC(struct config_line) lines; /* in the order in which a server would meet them */
    struct strlist files;          /* those that were read */
    struct strlist unread;         /* the include lines whose file or folder is not there */
};

/* ERROR_USAGE. Release `out` even after a failure. */
bool config_file_read(const char *path, struct config_file *out, struct error *err);
void config_file_release(struct config_file *file);
