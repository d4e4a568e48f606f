/* Failures as values. Library code fills one in and returns false; a command prints it once. */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

/* Each kind is the exit status that it leads to. */
enum error_kind {
    ERROR_NONE = 0,
    ERROR_FAILED = 1, /* a workload, target or write */
    ERROR_USAGE = 2,  /* bad usage or input */
    ERROR_STATE = 3,  /* a variant cannot be reached, or was contradicted */
    ERROR_PAUSED = 6, /* waiting for the user to reboot */
    ERROR_INTERRUPTED = 130,
};

struct error {
    enum error_kind kind;
    char message[4096];
    char variant[64]; /* whose build, boot or trial failed, cut to fit; else empty */
};

/* These are macros so that the static analyser sees that all of them yield false. */
#define error_set(...) (error_record(__VA_ARGS__), error_false())
/* Ends the message with ": " and the text of errno, which it leaves unchanged. */
#define error_errno(...) (error_record_errno(__VA_ARGS__), error_false())
/* Puts context and ": " in front. */
#define error_wrap(...) (error_prefix(__VA_ARGS__), error_false())
/* As error_wrap, with one variant's name for the format, and notes that the fault is its. */
#define error_blame(err, fmt, name) (error_note_variant(err, name), error_wrap(err, fmt, name))
/* Adds a line: the remedy, or the end of a log. */
#define error_hint(...) (error_add_line(__VA_ARGS__), error_false())

static inline bool error_false(void)
{
    return false;
}

PRINTF_LIKE(3, 4) void error_record(struct error *err, enum error_kind kind, const char *fmt, ...);
PRINTF_LIKE(3, 4)
void error_record_errno(struct error *err, enum error_kind kind, const char *fmt, ...);
PRINTF_LIKE(2, 3) void error_prefix(struct error *err, const char *fmt, ...);
PRINTF_LIKE(2, 3) void error_add_line(struct error *err, const char *fmt, ...);
void error_note_variant(struct error *err, const char *name);
/* The first failure is the one to tell: `later` becomes it if all was `ok`, and is else added to
 * it. Yields false. */
bool error_follow(struct error *err, bool ok, const struct error *later);
