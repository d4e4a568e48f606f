/* The round loop. What it does next follows from the seed, the stopping rule and the rounds' means.
 */
#pragma once

#include "base/error.h"
#include "rounds/schedule.h"
#include "rounds/stopping.h"

/* Makes the visit at `place` in a half, and as many after it in that half as it can open at once.
 * Adds them to the rounds' means: their burdens, their number and their time. */
typedef bool rounds_visitor(void *context, const struct half_round *half, uint32_t place,
                            struct round_means *means, struct error *err);

bool rounds_run(uint64_t seed, struct stopping *stopping, struct round_means *means,
                rounds_visitor *visit, void *context, enum stop *stopped, struct error *err);
