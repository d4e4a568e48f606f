/* The sink that keeps one file's runs in a collection. */
#pragma once

#include "import/collection.h"
#include "reader/index.h"

struct gatherer {
    struct sink sink; /* first, so that the hooks can find the rest */
    struct table_options table;
    struct collection *collection;
    uint32_t file, first_origin;
    struct index origins;
    struct buf key;
    size_t rejected;
};

/* `out` must stay where it is. */
void gatherer_start(struct gatherer *out, struct collection *collection, uint32_t file);
void gatherer_release(struct gatherer *gatherer);

/* Takes in a results file: each variant is a label, and its rounds are its replicates. */
bool gather_results(struct gatherer *gatherer, const char *path, struct error *err);
