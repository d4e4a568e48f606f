#include "protocol/turns.h"

double turns_draw_cycle(const struct turns *turns, struct random *random, uint32_t *order,
                        size_t count)
{
    const uint32_t last = order[count - 1];

    do
        random_order(random, order, count);
    while (count > 1 && order[0] == last);
    return turns->slice_s * (0.75 + random_fraction(random) / 2);
}
