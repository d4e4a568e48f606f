/* Warnings for a report. The list owns its strings. All zeros is empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

/* Not a warning: how a workload was laid out, shown with the machine. */
#define NOTE_ARRANGEMENT "arrangement"

#define NOTE_SAME_CODE "same-code"
#define NOTE_NOT_BUILT "not-built"         /* in a dry run */
#define NOTE_VARIANTS_OPEN "variants-open" /* likewise */

/* With one of these a gate cannot pass: see report/gate.c. */
#define NOTE_HOST_FAILED "host-failed"
#define NOTE_TARGET_MISSING "target-missing"
#define NOTE_DIRECTION_ASSUMED "direction-assumed" /* of a primary metric */
#define NOTE_BASELINE_ASSUMED "baseline-assumed"
#define NOTE_UNEQUAL_WORK "unequal-work"
#define NOTE_OUTSIDE_SERVER "outside-server" /* the switch did not reach what did the work */
#define NOTE_CAPPED "capped"                 /* a tool's own limit set the primary figure */
#define NOTE_TURNS_ENDED "turns-ended"       /* after some rounds, and perhaps over a stall */
#define NOTE_TOO_COARSE "too-coarse"
#define NOTE_UNIT_CHANGES "unit-changes"
#define NOTE_FIXED_RATE "fixed-rate"             /* only to a rate, or a wall time */
#define NOTE_CLIENT_SATURATED "client-saturated" /* likewise */
#define NOTE_FAILED_TRANSACTIONS "failed-transactions"
#define NOTE_RATE_MISSED "rate-missed"

/* A stretch of a dataset's cases; in a host's record, of the plan's. All zeros is every case. */
struct note_scope {
    uint32_t first_case, case_count;
};

struct note {
    char *code; /* stable, for scripts: "order-unknown" */
    char *message;
    struct note_scope scope;
};

struct notes {
    VEC_FIELDS(struct note);
};

/* A note that is already there, word for word, is not added again. */
PRINTF_LIKE(3, 4) void notes_add(struct notes *notes, const char *code, const char *fmt, ...);
/* As notes_add, about one case. The message need not name it: a report says equal messages once,
 * with the cases that they concern. */
PRINTF_LIKE(4, 5)
void notes_add_for_case(struct notes *notes, size_t case_index, const char *code, const char *fmt,
                        ...);
void notes_merge(struct notes *notes, const struct notes *more);
/* Puts `subject`, such as a host's name, before each message that lacks it. NULL adds nothing. */
void notes_merge_about(struct notes *notes, const struct notes *more, const char *subject);
/* As notes_merge_about, for notes of a part whose cases are `part` in the whole. */
void notes_merge_part(struct notes *notes, const struct notes *more, const char *subject,
                      struct note_scope part);
bool note_concerns(const struct note *note, size_t case_index);
/* The first with that code, borrowed; or NULL. */
const struct note *notes_find(const struct notes *notes, const char *code);
void notes_remove(struct notes *notes, const char *code);
void notes_release(struct notes *notes);
