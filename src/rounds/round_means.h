/* How far one host has come: its visits, and each round's mean of every primary metric. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Set `cases` and `variants`. Owns its arrays. */
struct round_means {
    size_t cases, variants;
    uint32_t visits;
    double seconds;
    size_t capacity; /* in rounds */
    double *means;
    uint32_t *counts;
};

void round_means_add(struct round_means *means, uint32_t round, size_t case_index, size_t variant,
                     double burden);
/* Complete ones. */
uint32_t round_means_rounds(const struct round_means *means);
/* One for each round; borrowed until the next round_means_add. */
const double *round_means_of(const struct round_means *means, size_t case_index, size_t variant);
void round_means_release(struct round_means *means);
