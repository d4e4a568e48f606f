/* Notes of which a large folder could give thousands: a few of each kind, then their count. */
#pragma once

#include "base/strlist.h"
#include "model/notes.h"

/* All zeros is empty. */
struct warnings {
    struct notes notes;
    struct strlist codes;
    VEC(size_t) counts; /* for each code */
};

PRINTF_LIKE(3, 4)
void warnings_add(struct warnings *warnings, const char *code, const char *fmt, ...);
void warnings_publish(const struct warnings *warnings, struct notes *out);
void warnings_release(struct warnings *warnings);
