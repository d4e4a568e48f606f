/* One target, and the link to its agent while there is one. */
#pragma once

#include "spec/spec.h"

/* Owns the target and `boots`; borrows the rest. */
struct connection {
    const struct spec *spec;
    struct target target;
    struct boot_request *boots; /* one for each variant */
    struct link *link;          /* NULL between entries */
    uint32_t entries;
};

bool connection_open(struct connection *connection, const struct spec *spec, size_t target_index,
                     const char *run_id, struct checkpoint *checkpoint,
                     const struct observer *observer, struct error *err);
/* `boot` as for target_ops.enter. */
bool connection_enter(struct connection *connection, const struct boot_request *boot,
                      struct error *err);
/* Does nothing between entries. `failure` may be NULL. */
void connection_leave(struct connection *connection, struct error *failure);
/* Leaves, puts the machine back and frees the target. An unopened connection is fine. */
bool connection_close(struct connection *connection, bool paused, struct error *err);

/* The switches that the target and the user's permissions allow, as bits of enum via. */
unsigned connection_offers(const struct connection *connection);

/* The state of the machine that is entered. `boot` (or NULL) is what it booted. */
bool connection_capture(const struct connection *connection, const struct boot_request *boot,
                        const struct strlist *extra, struct snapshot *out, struct error *err);
bool connection_refresh(const struct connection *connection, const struct strlist *extra,
                        struct snapshot *snapshot, struct error *err);
