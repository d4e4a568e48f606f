#include "import/warnings.h"

#include <stdlib.h>

#include "base/text.h"

enum { MOST_SHOWN = 12 };

void warnings_add(struct warnings *warnings, const char *code, const char *fmt, ...)
{
    const size_t kind = strlist_intern(&warnings->codes, code), before = warnings->notes.count;
    SCOPED(buf_release) struct buf message = {0};
    va_list args;

    if (kind == warnings->counts.count)
        *VEC_ADD(&warnings->counts) = 0;
    if (warnings->counts.items[kind] >= MOST_SHOWN) {
        warnings->counts.items[kind]++;
        return;
    }
    va_start(args, fmt);
    buf_vprintf(&message, fmt, args);
    va_end(args);
    notes_add(&warnings->notes, code, "%s%s", buf_str(&message),
              text_ends(buf_str(&message), ".") ? "" : ".");
    warnings->counts.items[kind] += warnings->notes.count - before;
}

void warnings_publish(const struct warnings *warnings, struct notes *out)
{
    for (size_t kind = 0; kind < warnings->codes.count; kind++) {
        const char *code = warnings->codes.items[kind];

        for (size_t i = 0; i < warnings->notes.count; i++) {
            if (text_equal(warnings->notes.items[i].code, code))
                notes_add(out, code, "%s", warnings->notes.items[i].message);
        }
        if (warnings->counts.items[kind] > MOST_SHOWN)
            notes_add(out, code, "And %zu more of that kind (%s).",
                      warnings->counts.items[kind] - MOST_SHOWN, code);
    }
}

void warnings_release(struct warnings *warnings)
{
    notes_release(&warnings->notes);
    strlist_release(&warnings->codes);
    free(warnings->counts.items);
    *warnings = (struct warnings){0};
}
