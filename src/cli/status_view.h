/* What `ktoll status` shows, as text and as JSON. */
#pragma once

#include <jansson.h>

#include "mitigation/state/diff.h"
#include "mitigation/state/state.h"
#include "model/notes.h"

struct status_view {
    struct strmap machine, noise;
    struct machine_state state;
    struct notes notes;
};

/* `evidence` gives every row a line of its own, with the kernel's words. */
void status_write(const struct status_view *view, bool evidence, struct buf *out);
void status_write_differences(const struct differences *differences, const char *before_name,
                              const char *after_name, struct buf *out);

/* Each is new. */
json_t *status_json(const struct status_view *view);
json_t *status_json_differences(const struct differences *differences);
