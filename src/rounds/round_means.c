#include "rounds/round_means.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static void *widen(void *old, size_t rows, size_t old_bytes, size_t new_bytes)
{
    char *wider = mem_new(rows, new_bytes);

    for (size_t row = 0; old && row < rows; row++)
        memcpy(wider + row * new_bytes, (const char *)old + row * old_bytes, old_bytes);
    free(old);
    return wider;
}

static void grow(struct round_means *means, uint32_t round)
{
    const size_t rows = means->cases * means->variants, old = means->capacity;
    const size_t wider = 2 * (size_t)round + 30;

    means->means = widen(means->means, rows, old * sizeof(double), wider * sizeof(double));
    means->counts = widen(means->counts, rows, old * sizeof(uint32_t), wider * sizeof(uint32_t));
    means->capacity = wider;
}

void round_means_add(struct round_means *means, uint32_t round, size_t case_index, size_t variant,
                     double burden)
{
    if (round > means->capacity)
        grow(means, round);
    const size_t cell = (case_index * means->variants + variant) * means->capacity + round - 1;
    means->means[cell] += (burden - means->means[cell]) / ++means->counts[cell];
}

uint32_t round_means_rounds(const struct round_means *means)
{
    return means->visits / (uint32_t)(2 * means->variants);
}

const double *round_means_of(const struct round_means *means, size_t case_index, size_t variant)
{
    return &means->means[(case_index * means->variants + variant) * means->capacity];
}

void round_means_release(struct round_means *means)
{
    free(means->means);
    free(means->counts);
    *means = (struct round_means){0};
}
