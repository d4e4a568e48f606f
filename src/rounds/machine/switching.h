/* How each variant is entered on one machine. */
#pragma once

#include "spec/spec.h"

/* Owns its arrays. All zeros is empty. */
struct switching {
    size_t count;              /* of variants */
    struct recipe *recipes;    /* one for each */
    struct strlist knob_paths; /* of all of them */
    bool is_resolved;          /* every variant has its recipe */
    bool boots;                /* every visit is a boot of its own */
    bool can_coexist;          /* the variants differ only in their processes */
    bool has_cookies;          /* one turns core scheduling on, and so for all that run beside it */
    bool changes_processes;    /* some variant has a process switch or an environment of its own */
    bool switches_processes;   /* the first of those */
};

/* What a target and the user's permissions allow. */
struct switches_offered {
    unsigned via;      /* bits of enum via */
    bool always_boots; /* as in struct target */
};

/* For the machine as it was `found`. Release it even on failure. */
bool switching_choose(const struct spec *spec, const struct snapshot *found,
                      struct switches_offered offered, struct switching *out, struct notes *notes,
                      struct error *err);
void switching_release(struct switching *switching);
