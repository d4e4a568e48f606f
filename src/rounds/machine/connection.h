/* One target, and the link to its agent while there is one. */
#pragma once

#include "rounds/machine/switching.h"

/* Owns the target, `boots`, `seen` and the symbols; borrows the rest. */
struct connection {
    const struct spec *spec;
    size_t index; /* among its targets */
    struct target target;
    struct boot_request *boots; /* one for each variant, and then for each further layout */
    struct link *link;          /* NULL between entries */
    uint32_t entries;
    bool is_sibling;        /* one of several guests that are up together */
    struct snapshot seen;   /* of the machine that is entered */
    struct symbols symbols; /* for a profile; read when `symbols_stamp` no longer fits */
    char *symbols_stamp;
};

bool connection_open(struct connection *connection, const struct spec *spec, size_t target_index,
                     const char *run_id, struct checkpoint *checkpoint,
                     const struct observer *observer, struct error *err);
/* As sibling_ops.open and set_paused. */
bool connection_open_sibling(struct connection *parent, size_t index, struct connection *sibling,
                             struct error *err);
bool connection_set_paused(struct connection *sibling, bool paused, struct error *err);
/* `boot` as for target_ops.enter. */
bool connection_enter(struct connection *connection, const struct boot_request *boot,
                      struct error *err);
/* Does nothing between entries. `failure` may be NULL. */
void connection_leave(struct connection *connection, struct error *failure);
/* Leaves, puts the machine back and frees the target. An unopened connection is fine. */
bool connection_close(struct connection *connection, bool paused, struct error *err);

struct switches_offered connection_offers(const struct connection *connection);

/* Reads `seen` anew. `boot` (or NULL) is what the machine booted; `extra` lists more files. */
bool connection_capture(struct connection *connection, const struct boot_request *boot,
                        const struct strlist *extra, struct error *err);
/* Only the parts of it that can change without a boot. */
bool connection_refresh(struct connection *connection, const struct strlist *extra,
                        struct error *err);
