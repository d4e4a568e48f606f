#include "import/import.h"

#include <stdlib.h>

#include "import/collection.h"
#include "store/store.h"

static void origin_release(struct origin *origin)
{
    for (size_t i = 0; i < origin->tracks.count; i++)
        metric_release(&origin->tracks.items[i].metric);
    if (origin->state) {
        free(origin->state->snapshot);
        proofs_release(&origin->state->proofs);
    }
    free(origin->state);
    free(origin->tracks.items);
    free(origin->label);
    free(origin->host);
    free(origin->workload);
    free(origin->title);
    strmap_release(&origin->params);
}

static void collection_release(struct collection *collection)
{
    for (size_t i = 0; i < collection->sources.count; i++) {
        free(collection->sources.items[i].name);
        free(collection->sources.items[i].path);
    }
    for (size_t i = 0; i < collection->files.count; i++) {
        free(collection->files.items[i].path);
        free(collection->files.items[i].variant);
        strmap_release(&collection->files.items[i].params);
    }
    for (size_t i = 0; i < collection->origins.count; i++)
        origin_release(&collection->origins.items[i]);
    free(collection->sources.items);
    free(collection->files.items);
    free(collection->origins.items);
    warnings_release(&collection->warnings);
    strlist_release(&collection->named);
}

/* One results file alone is its own experiment, and is shown as it stands. */
static bool is_one_experiment(const struct collection *collection)
{
    const struct import_options *options = collection->options;

    return collection->sources.count == 1 && !collection->sources.items[0].is_folder &&
           !options->format && !options->by && !options->ignore && !options->variant_column &&
           !options->primary && !options->has_direction &&
           store_is_results_file(collection->files.items[0].path);
}

bool import_paths(const struct strlist *operands, const struct import_options *options,
                  struct dataset *out, struct error *err)
{
    SCOPED(collection_release) struct collection collection = {.options = options, .data = out};

    if (!inputs_find(&collection, operands, err))
        return false;
    if (is_one_experiment(&collection))
        return store_load(collection.files.items[0].path, out, err);
    if (!collect_files(&collection, err) || !match_origins(&collection, err) ||
        !assemble_dataset(&collection, err)) {
        const struct note *strays = notes_find(&collection.warnings.notes, "stray-bytes");

        if (strays)
            error_add_line(err, "%s", strays->message);
        return false;
    }
    audit_runs(&collection);
    warnings_publish(&collection.warnings, &out->notes);
    return true;
}
