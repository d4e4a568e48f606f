#include "rounds/rounds.h"

bool rounds_run(uint64_t seed, struct stopping *stopping, struct round_means *means,
                rounds_visitor *visit, void *context, enum stop *stopped, struct error *err)
{
    const uint32_t variants = (uint32_t)means->variants;
    struct half_round half;

    if (variants > SCHEDULE_MOST_VARIANTS)
        return error_set(err, ERROR_USAGE, "an experiment has at most %d variants",
                         SCHEDULE_MOST_VARIANTS);
    while ((*stopped = stopping_decide(stopping, means)) == STOP_NOT_YET) {
        const uint32_t halves = means->visits / variants;

        schedule_half(seed, halves / 2 + 1, halves % 2, variants, &half);
        if (!visit(context, &half, means->visits % variants, means, err))
            return false;
    }
    return true;
}
