/* Messages on a byte stream. The agent first writes FRAME_GREETING, which the controller finds
 * amid whatever else the stream carries, and then a hello frame. From there on each request gets
 * one reply. A frame is its payload's size, a check of that size, a check of the payload (32 bits
 * each, little-endian), and the payload. */
#pragma once

#include "base/error.h"
#include "protocol/message.h"

#define FRAME_GREETING "\nktoll-agent greets\n"

enum { PROTOCOL_VERSION = 1, FRAME_MOST_BYTES = 32 << 20 };

/* Borrows its descriptors, which may be the same one; owns `pending`. */
struct stream {
    int in, out;
    struct buf pending; /* read, and not yet used */
};

bool frame_send(struct stream *stream, const struct message *message, struct error *err);
/* `deadline` is on clock_now's scale, or NO_DEADLINE. */
bool frame_receive(struct stream *stream, double deadline, struct message *out, struct error *err);
/* Skips to just past the greeting. On failure `pending` holds the last of what came instead. */
bool frame_find_greeting(struct stream *stream, double deadline, struct error *err);

/* A reply that reports a failure, with errno as its cause. */
void frame_add_error(struct message *reply, const struct error *err);
/* Fails as such a reply says, and sets errno. */
bool frame_check_reply(const struct message *reply, struct error *err);
