#include "model/notes.h"

#include <stdlib.h>

#include "base/text.h"

/* Takes over the message. */
static void add(struct notes *notes, const char *code, char *message, struct note_scope scope)
{
    for (size_t i = 0; i < notes->count; i++) {
        const struct note *note = &notes->items[i];

        if (note->scope.first_case == scope.first_case &&
            note->scope.case_count == scope.case_count && text_equal(note->code, code) &&
            text_equal(note->message, message)) {
            free(message);
            return;
        }
    }
    *VEC_ADD(notes) = (struct note){text_copy(code), message, scope};
}

void notes_add(struct notes *notes, const char *code, const char *fmt, ...)
{
    struct buf message = {0};
    va_list args;

    va_start(args, fmt);
    buf_vprintf(&message, fmt, args);
    va_end(args);
    add(notes, code, buf_take(&message), (struct note_scope){0});
}

void notes_add_for_case(struct notes *notes, size_t case_index, const char *code, const char *fmt,
                        ...)
{
    struct buf message = {0};
    va_list args;

    va_start(args, fmt);
    buf_vprintf(&message, fmt, args);
    va_end(args);
    add(notes, code, buf_take(&message), (struct note_scope){(uint32_t)case_index, 1});
}

void notes_merge(struct notes *notes, const struct notes *more)
{
    notes_merge_about(notes, more, NULL);
}

void notes_merge_about(struct notes *notes, const struct notes *more, const char *subject)
{
    notes_merge_part(notes, more, subject, (struct note_scope){0});
}

void notes_merge_part(struct notes *notes, const struct notes *more, const char *subject,
                      struct note_scope part)
{
    for (size_t i = 0; i < more->count; i++) {
        const struct note *note = &more->items[i];
        const bool lacks_subject = subject && !text_starts(note->message, subject);
        const struct note_scope scope = {part.first_case + note->scope.first_case,
                                         note->scope.case_count ? note->scope.case_count
                                                                : part.case_count};

        add(notes, note->code,
            lacks_subject ? text_format("%s: %s", subject, note->message)
                          : text_copy(note->message),
            scope);
    }
}

bool note_concerns(const struct note *note, size_t case_index)
{
    return note->scope.case_count == 0 ||
           (case_index >= note->scope.first_case &&
            case_index - note->scope.first_case < note->scope.case_count);
}

const struct note *notes_find(const struct notes *notes, const char *code)
{
    for (size_t i = 0; i < notes->count; i++) {
        if (text_equal(notes->items[i].code, code))
            return &notes->items[i];
    }
    return NULL;
}

void notes_remove(struct notes *notes, const char *code)
{
    size_t kept = 0;

    for (size_t i = 0; i < notes->count; i++) {
        if (text_equal(notes->items[i].code, code)) {
            free(notes->items[i].code);
            free(notes->items[i].message);
        } else {
            notes->items[kept++] = notes->items[i];
        }
    }
    notes->count = kept;
}

void notes_release(struct notes *notes)
{
    for (size_t i = 0; i < notes->count; i++) {
        free(notes->items[i].code);
        free(notes->items[i].message);
    }
    free(notes->items);
    *notes = (struct notes){0};
}
