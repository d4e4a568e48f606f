#include "rounds/schedule.h"

enum purpose { FOR_VARIANTS, FOR_SLOTS, FOR_LISTS, FOR_VISITS, FOR_WORK };

static struct random stream(const struct half_round *half, enum purpose purpose, uint32_t label)
{
    struct random of_round = random_stream(half->seed, half->round);

    return random_stream(random_next(&of_round), (uint64_t)purpose << 32 | label);
}

static void draw(const struct half_round *half, struct random random, uint32_t *order, size_t count)
{
    random_order(&random, order, count);
    for (size_t i = 0; half->half == 1 && i < count / 2; i++) {
        const uint32_t mirror = order[count - 1 - i];

        order[count - 1 - i] = order[i];
        order[i] = mirror;
    }
}

void schedule_half(uint64_t seed, uint32_t round, uint32_t half, uint32_t variant_count,
                   struct half_round *out)
{
    out->seed = seed;
    out->round = round;
    out->half = half;
    out->count = variant_count;
    draw(out, stream(out, FOR_VARIANTS, 0), out->variants, variant_count);
    /* Slots stay with their places, so reversing the variants hands each its mirror's slot. */
    struct random of_slots = stream(out, FOR_SLOTS, 0);
    random_order(&of_slots, out->slots, variant_count);
}

void schedule_order(const struct half_round *half, uint32_t label, uint32_t *order, size_t count)
{
    draw(half, stream(half, FOR_LISTS, label), order, count);
}

struct random schedule_stream(const struct half_round *half, uint32_t place)
{
    return stream(half, FOR_VISITS, half->half * half->count + place);
}

uint64_t schedule_work_seed(const struct half_round *half)
{
    struct random random = stream(half, FOR_WORK, half->half);

    return random_next(&random);
}
