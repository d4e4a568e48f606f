#include "workload/db/address.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "workload/db/kind.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

enum { MOST_PASSWORD = 200 };

static bool malformed(const char *why, struct error *err)
{
    error_record(err, ERROR_USAGE, "the address in 'server' %s", why);
    return error_hint(err, "Write it as mariadb://USER@HOST:PORT, postgres://USER@HOST/DATABASE "
                           "or mysql://USER@?socket=PATH.");
}

/* Cuts `text` at the first `mark` and gives what follows, or NULL. */
static char *cut(char *text, const char *mark)
{
    char *at = strstr(text, mark);

    if (!at)
        return NULL;
    *at = '\0';
    return at + strlen(mark);
}

static bool is_name(const char *text, const char *characters)
{
    return *text && *text != '-' && text[strspn(text, characters)] == '\0';
}

static bool holds_password(const char *rest)
{
    const char *at = strrchr(rest, '@');

    return (at && memchr(rest, ':', (size_t)(at - rest))) || strcasestr(rest, "password=");
}

static bool parse_host(char *text, struct db_address *out, struct error *err)
{
    const bool bracketed = *text == '[';
    char *after = bracketed ? cut(++text, "]") : text;
    uint64_t port = out->kind->default_port;

    if (!after)
        return malformed("lacks a ']'", err);
    const char *port_text = cut(after, ":");
    if (port_text && !parse_count(port_text, 1, UINT16_MAX, &port, err))
        return malformed("has a port that is not from 1 to 65535", err);
    if ((bracketed && *after) ||
        (*text && !is_name(text, bracketed ? NAME_CHARACTERS ":" : NAME_CHARACTERS)))
        return malformed("has a malformed host", err);
    out->port = (uint16_t)port;
    out->host = *text ? text : NULL;
    return true;
}

static bool parse_place(char *text, struct db_address *out, struct error *err)
{
    const char *query = cut(text, "?");
    const char *database = cut(text, "/");

    if (query && (!text_starts(query, "socket=/") || strpbrk(query, ",&")))
        return malformed("may end only in ?socket= and an absolute path", err);
    if (query)
        out->socket = query + strlen("socket=");
    if (database && *database) {
        if (!out->kind->has_schemas)
            return malformed("names a database, but ktoll creates its own", err);
        if (!is_name(database, NAME_CHARACTERS))
            return malformed("has a malformed database name", err);
        out->database = database;
    }
    if (!parse_host(text, out, err))
        return false;
    return !out->host != !out->socket || malformed("needs either a host or a socket", err);
}

bool db_address_parse(const char *text, struct db_address *out, struct error *err)
{
    *out = (struct db_address){0};
    if (strlen(text) >= sizeof out->storage)
        return malformed("is too long", err);
    char *scheme = memcpy(out->storage, text, strlen(text) + 1);
    char *user = cut(scheme, "://");

    if (holds_password(user ? user : scheme)) {
        error_record(err, ERROR_USAGE,
                     "'server' holds a password, which would be kept in the results file");
        return error_hint(err, "Put it in " DB_PASSWORD_VARIABLE
                               ", or in a file named by --param password-file=FILE.");
    }
    if (!user ||
        !db_kind_find(text_equal(scheme, "postgresql") ? "postgres" : scheme, &out->kind, err))
        return malformed("does not start with mariadb://, mysql:// or postgres://", err);
    char *place = cut(user, "@");
    if (!place || !is_name(user, NAME_CHARACTERS))
        return malformed("needs a user name", err);
    out->user = user;
    return parse_place(place, out, err);
}

bool db_password_read(const char *file, char **out, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};
    const char *variable = getenv(DB_PASSWORD_VARIABLE);

    if (file && !file_read(file, MOST_PASSWORD + 1, &text, err)) {
        err->kind = ERROR_USAGE;
        return error_wrap(err, "password-file");
    }
    if (!file && variable)
        buf_puts(&text, variable);
    buf_truncate(&text, strcspn(buf_str(&text), "\r\n"));
    if (text.size > MOST_PASSWORD)
        return error_set(err, ERROR_USAGE, "the server's password is longer than %d bytes",
                         MOST_PASSWORD);
    *out = buf_take(&text);
    return true;
}
