/* The visits that share one entry to the target and one commit: a single one, or, where variants
 * take turns, the rest of a half-round. */
#pragma once

#include "rounds/host.h"

struct batch {
    struct host *host;
    const struct half_round *half;
    uint32_t place; /* of the first, in the half */
    size_t count;
    struct visit_record *records;
    struct random random;
};

/* A rounds_visitor; `context` is the host. */
bool batch_visit(void *context, const struct half_round *half, uint32_t place,
                 struct round_means *means, struct error *err);
