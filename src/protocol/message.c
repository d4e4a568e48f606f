#include "protocol/message.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

void message_add_bytes(struct message *message, const char *name, const void *bytes, size_t size)
{
    *VEC_ADD(message) = (struct field){text_copy(name), text_copy_n(bytes, size), size};
}

void message_add(struct message *message, const char *name, const char *text)
{
    if (text)
        message_add_bytes(message, name, text, strlen(text));
}

void message_add_int(struct message *message, const char *name, int64_t value)
{
    char text[24];

    snprintf(text, sizeof text, "%" PRId64, value);
    message_add(message, name, text);
}

void message_add_real(struct message *message, const char *name, double value)
{
    char text[32];

    snprintf(text, sizeof text, "%a", value);
    message_add(message, name, text);
}

void message_add_list(struct message *message, const char *name, const struct strlist *list)
{
    for (size_t i = 0; i < list->count; i++)
        message_add(message, name, list->items[i]);
}

const struct field *message_field(const struct message *message, const char *name)
{
    for (size_t i = 0; i < message->count; i++) {
        if (strcmp(message->items[i].name, name) == 0)
            return &message->items[i];
    }
    return NULL;
}

const char *message_text(const struct message *message, const char *name)
{
    const struct field *field = message_field(message, name);

    return field ? field->value : NULL;
}

int64_t message_int(const struct message *message, const char *name)
{
    const char *text = message_text(message, name);

    return text ? strtoll(text, NULL, 10) : 0;
}

double message_real(const struct message *message, const char *name)
{
    const char *text = message_text(message, name);

    return text ? strtod(text, NULL) : 0;
}

void message_list(const struct message *message, const char *name, struct strlist *out)
{
    for (size_t i = 0; i < message->count; i++) {
        if (strcmp(message->items[i].name, name) == 0)
            strlist_add(out, message->items[i].value);
    }
}

/* A field is its name, a NUL, a 32-bit little-endian size and the value. */
void message_encode(const struct message *message, struct buf *out)
{
    for (size_t i = 0; i < message->count; i++) {
        const struct field *field = &message->items[i];
        const uint32_t size = htole32((uint32_t)field->size);

        buf_add(out, field->name, strlen(field->name) + 1);
        buf_add(out, &size, sizeof size);
        buf_add(out, field->value, field->size);
    }
}

bool message_decode(const char *bytes, size_t size, struct message *out)
{
    for (size_t at = 0; at < size;) {
        const char *name = bytes + at;
        uint32_t value_size;

        at += strnlen(name, size - at) + 1;
        if (at + sizeof value_size > size)
            return false;
        memcpy(&value_size, bytes + at, sizeof value_size);
        value_size = le32toh(value_size);
        at += sizeof value_size;
        if (value_size > size - at)
            return false;
        message_add_bytes(out, name, bytes + at, value_size);
        at += value_size;
    }
    return true;
}

void message_add_nested(struct message *message, const char *name, const struct message *inner)
{
    SCOPED(buf_release) struct buf bytes = {0};

    message_encode(inner, &bytes);
    message_add_bytes(message, name, buf_str(&bytes), bytes.size);
}

void message_release(struct message *message)
{
    for (size_t i = 0; i < message->count; i++) {
        free(message->items[i].name);
        free(message->items[i].value);
    }
    free(message->items);
    *message = (struct message){0};
}
