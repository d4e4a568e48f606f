#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(struct error *err, const char *text)
{
    const size_t used = strlen(err->message);
    const size_t size = strnlen(text, sizeof err->message - used - 1);

    memcpy(err->message + used, text, size);
    err->message[used + size] = '\0';
}

/* Formats into a copy, since an argument may be the old message. */
#define FORMAT_INTO(copy, fmt)                                      \
    do {                                                            \
        va_list args;                                               \
        va_start(args, fmt);                                        \
        vsnprintf((copy).message, sizeof(copy).message, fmt, args); \
        va_end(args);                                               \
    } while (0)

void error_record(struct error *err, enum error_kind kind, const char *fmt, ...)
{
    struct error fresh = {.kind = kind};

    FORMAT_INTO(fresh, fmt);
    *err = fresh;
}

void error_record_errno(struct error *err, enum error_kind kind, const char *fmt, ...)
{
    const int cause = errno;
    struct error fresh = {.kind = kind};

    FORMAT_INTO(fresh, fmt);
    append(&fresh, ": ");
    append(&fresh, strerror(cause));
    *err = fresh;
    errno = cause;
}

void error_prefix(struct error *err, const char *fmt, ...)
{
    struct error fresh = {.kind = err->kind};

    FORMAT_INTO(fresh, fmt);
    append(&fresh, ": ");
    append(&fresh, err->message);
    memcpy(fresh.variant, err->variant, sizeof fresh.variant);
    *err = fresh;
}

void error_add_line(struct error *err, const char *fmt, ...)
{
    struct error line;

    FORMAT_INTO(line, fmt);
    append(err, "\n");
    append(err, line.message);
}

void error_note_variant(struct error *err, const char *name)
{
    snprintf(err->variant, sizeof err->variant, "%s", name);
}

bool error_follow(struct error *err, bool ok, const struct error *later)
{
    if (ok)
        *err = *later;
    else if (strcmp(err->message, later->message) != 0)
        error_add_line(err, "Then: %s", later->message);
    return false;
}
