/* The visits that share one commit: a single one, or, where variants
 * are open together, the rest of a half-round. */
#pragma once

#include "rounds/machine/verify.h"
#include "rounds/schedule.h"
#include "rounds/visit/fixture.h"

/* Owns the records. */
struct batch {
    const struct half_round *half;
    uint32_t place; /* of the first, in the half */
    size_t count;
    struct visit_record *records;
    struct strlist texts; /* that they borrow: each entry's snapshot and boot id */
};

/* The visits from `place` on that these fixtures want made at once. */
struct batch batch_plan(const struct fixtures *fixtures, const struct half_round *half,
                        uint32_t place);
/* Boots or sets knobs, proves the state, and measures every case. Fills in the records. Where
 * guests turn out unfit for turns, it makes only the first visit, and lowers `count`. */
bool batch_run(struct batch *batch, struct connection *connection, struct verifier *verifier,
               const struct fixtures *fixtures, struct error *err);
void batch_release(struct batch *batch);
