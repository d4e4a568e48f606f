/* Warnings for a report. The list owns its strings. All zeros is empty. */
#pragma once

#include "base/memory.h"

/* Not a warning: how a workload was laid out, shown with the machine. */
#define NOTE_ARRANGEMENT "arrangement"
/* A primary metric's direction was a guess. */
#define NOTE_DIRECTION_ASSUMED "direction-assumed"
/* The tool held the primary metric at a limit, so a cost could not show in it. */
#define NOTE_CAPPED "capped"
/* The primary metric was printed with too few digits. */
#define NOTE_TOO_COARSE "too-coarse"

struct note {
    char *code; /* stable, for scripts: "order-unknown" */
    char *message;
};

struct notes {
    VEC_FIELDS(struct note);
};

/* A note that is already there, word for word, is not added again. */
PRINTF_LIKE(3, 4) void notes_add(struct notes *notes, const char *code, const char *fmt, ...);
void notes_merge(struct notes *notes, const struct notes *more);
/* Puts `subject`, such as a host's name, before each message that lacks it. NULL adds nothing. */
void notes_merge_about(struct notes *notes, const struct notes *more, const char *subject);
/* The first with that code, borrowed; or NULL. */
const struct note *notes_find(const struct notes *notes, const char *code);
void notes_remove(struct notes *notes, const char *code);
void notes_release(struct notes *notes);
