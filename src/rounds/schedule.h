/* What a round draws from the seed. Its second half is its first, reversed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/random.h"

enum { SCHEDULE_MOST_VARIANTS = 256 };

struct half_round {
    uint64_t seed;
    uint32_t round; /* from 1 */
    uint32_t half;  /* 0 or 1 */
    uint32_t count; /* of variants */
    /* By place in the half. A slot picks the folder and the copy of the data. */
    uint32_t variants[SCHEDULE_MOST_VARIANTS];
    uint32_t slots[SCHEDULE_MOST_VARIANTS];
};

void schedule_half(uint64_t seed, uint32_t round, uint32_t half, uint32_t variant_count,
                   struct half_round *out);
/* An order of `count` groups or cases, the same for every variant. `label` tells lists apart. */
void schedule_order(const struct half_round *half, uint32_t label, uint32_t *order, size_t count);
/* For the draws within the visits that start at one place. */
struct random schedule_stream(const struct half_round *half, uint32_t place);
/* For the work itself, such as a client's queries: the same for all variants. */
uint64_t schedule_work_seed(const struct half_round *half);
