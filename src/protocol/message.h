/* What controller and agent say to each other: named fields in order. A name may repeat.
 * A message owns copies of its fields. All zeros is empty. */
#pragma once

#include <stdint.h>

#include "base/strlist.h"

struct field {
    char *name;
    char *value; /* `size` bytes, then a NUL */
    size_t size;
};

struct message {
    VEC_FIELDS(struct field);
};

void message_add_bytes(struct message *message, const char *name, const void *bytes, size_t size);
/* NULL adds nothing. */
void message_add(struct message *message, const char *name, const char *text);
void message_add_int(struct message *message, const char *name, int64_t value);
void message_add_real(struct message *message, const char *name, double value);
void message_add_list(struct message *message, const char *name, const struct strlist *list);

/* The first field of that name, borrowed. A missing one gives NULL, or 0. */
const struct field *message_field(const struct message *message, const char *name);
const char *message_text(const struct message *message, const char *name);
int64_t message_int(const struct message *message, const char *name);
double message_real(const struct message *message, const char *name);
/* Adds every field of that name to `out`. */
void message_list(const struct message *message, const char *name, struct strlist *out);

/* The fields as bytes: for a frame, or to nest one message in another's field. */
void message_encode(const struct message *message, struct buf *out);
bool message_decode(const char *bytes, size_t size, struct message *out);
void message_add_nested(struct message *message, const char *name, const struct message *inner);

void message_release(struct message *message);
