/* Where an existing server is, and its password. */
#pragma once

#include "workload/db/db.h"

/* KIND://USER@HOST[:PORT][/DATABASE] or KIND://USER@[:PORT][/DATABASE]?socket=PATH.
 * ERROR_USAGE; no message repeats the text, which might hold a password. */
bool db_address_parse(const char *text, struct db_address *out, struct error *err);

/* The first line of `file`, or without one the variable's value, or empty. *out is new. */
bool db_password_read(const char *file, char **out, struct error *err);
