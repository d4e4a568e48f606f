#include "protocol/frame.h"

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

struct header {
    uint32_t size, size_check, payload_check;
};

/* FNV-1a: a change to any one byte changes it. */
static uint32_t checksum(const void *bytes, size_t size)
{
    uint32_t hash = 2166136261U;

    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 16777619U;
    return htole32(hash);
}

bool frame_send(struct stream *stream, const struct message *message, struct error *err)
{
    SCOPED(buf_release) struct buf frame = {0};
    struct header header = {0};

    buf_add(&frame, &header, sizeof header);
    message_encode(message, &frame);
    const size_t size = frame.size - sizeof header;
    if (size > FRAME_MOST_BYTES)
        return error_set(err, ERROR_FAILED, "a message of %zu bytes is too large to send", size);
    header.size = htole32((uint32_t)size);
    header.size_check = checksum(&header.size, sizeof header.size);
    header.payload_check = checksum(frame.data + sizeof header, size);
    memcpy(frame.data, &header, sizeof header);
    if (!fd_write_all(stream->out, frame.data, frame.size))
        return error_errno(err, ERROR_FAILED, "the connection broke");
    return true;
}

static bool read_more(struct stream *stream, double deadline, struct error *err)
{
    enum { CHUNK = 65536 };
    struct pollfd ready = {.fd = stream->in, .events = POLLIN};
    struct buf *pending = &stream->pending;
    const enum wait_outcome outcome = clock_poll(&ready, 1, deadline);

    if (outcome == WAIT_INTERRUPTED)
        return error_set(err, ERROR_INTERRUPTED, "interrupted");
    if (outcome == WAIT_DEADLINE)
        return error_set(err, ERROR_FAILED, "no answer came in time");
    const ssize_t got = read(stream->in, buf_reserve(pending, CHUNK), CHUNK);
    if (got == 0)
        return error_set(err, ERROR_FAILED, "the connection closed");
    if (got < 0)
        return errno == EINTR || errno == EAGAIN ||
               error_errno(err, ERROR_FAILED, "the connection broke");
    buf_truncate(pending, pending->size + (size_t)got);
    return true;
}

static bool read_at_least(struct stream *stream, size_t size, double deadline, struct error *err)
{
    while (stream->pending.size < size) {
        if (!read_more(stream, deadline, err))
            return false;
    }
    return true;
}

bool frame_receive(struct stream *stream, double deadline, struct message *out, struct error *err)
{
    struct header header;

    if (!read_at_least(stream, sizeof header, deadline, err))
        return false;
    memcpy(&header, stream->pending.data, sizeof header);
    const size_t size = le32toh(header.size);
    if (header.size_check != checksum(&header.size, sizeof header.size) || size > FRAME_MOST_BYTES)
        return error_set(err, ERROR_FAILED, "a garbled frame arrived");
    if (!read_at_least(stream, sizeof header + size, deadline, err))
        return error_wrap(err, "a frame was cut short");
    const char *payload = stream->pending.data + sizeof header;
    if (header.payload_check != checksum(payload, size) || !message_decode(payload, size, out))
        return error_set(err, ERROR_FAILED, "a garbled frame arrived");
    buf_drop_front(&stream->pending, sizeof header + size);
    return true;
}

bool frame_find_greeting(struct stream *stream, double deadline, struct error *err)
{
    enum { KEPT = 2048 };
    const size_t size = strlen(FRAME_GREETING);
    struct buf *pending = &stream->pending;

    for (;;) {
        const char *found = memmem(buf_str(pending), pending->size, FRAME_GREETING, size);

        if (found) {
            buf_drop_front(pending, (size_t)(found - pending->data) + size);
            return true;
        }
        if (pending->size > KEPT)
            buf_drop_front(pending, pending->size - KEPT);
        if (deadline != NO_DEADLINE && clock_now() > deadline)
            return error_set(err, ERROR_FAILED, "no answer came in time");
        if (!read_more(stream, deadline, err))
            return false;
    }
}

void frame_add_error(struct message *reply, const struct error *err)
{
    message_add_int(reply, "errno", errno);
    message_add_int(reply, "kind", err->kind);
    message_add(reply, "error", err->message);
}

bool frame_check_reply(const struct message *reply, struct error *err)
{
    const char *message = message_text(reply, "error");
    const int64_t kind = message_int(reply, "kind");

    if (!message)
        return true;
    /* The other side's interrupt is not ours: to us it has failed. */
    error_record(err,
                 kind == ERROR_STATE || kind == ERROR_USAGE ? (enum error_kind)kind : ERROR_FAILED,
                 "%s", message);
    errno = (int)message_int(reply, "errno");
    return false;
}
