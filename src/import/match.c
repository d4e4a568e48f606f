/* Decides each origin's variant, and the parameters by which it meets its like in other variants.
 */
#include <strings.h>

#include "base/text.h"
#include "import/collection.h"
#include "reader/bounds.h"
#include "reader/index.h"
#include "reader/table/naming.h"

static const char *label_of(const struct origin *origin)
{
    return origin->label ? origin->label : "default";
}

void origin_case_key(const struct origin *origin, struct buf *key)
{
    key_add(key, origin->host);
    key_add(key, origin->workload);
    key_add(key, origin->title);
    key_add_map(key, &origin->params);
}

/* Each path is a variant, unless there is but one, or the files name different variants outright.
 */
static bool labels_are_variants(const struct collection *collection)
{
    const char *chosen = collection->options->variant_column;
    SCOPED(index_release) struct index labels = {0};
    SCOPED(mem_free) uint32_t *owners = mem_new(collection->origins.count, sizeof *owners);
    bool all_outright = true, one_file = true, shared = false, any_named = false;

    EACH_ORIGIN (origin, collection) {
        const uint32_t source = file_of(collection, origin)->source, before = labels.count;
        const uint32_t label = index_intern_text(&labels, label_of(origin));

        if (chosen && origin->label_kind && strcasecmp(chosen, origin->label_kind) == 0)
            return true;
        if (label == before)
            owners[label] = source;
        shared |= owners[label] != source;
        any_named |= collection->sources.items[source].is_named;
        all_outright &= text_equal(origin->label_kind, "variant") &&
                        (origin->label || collection->sources.count == 1);
        one_file &= origin->file == collection->origins.items[0].file;
    }
    if (chosen)
        return false;
    if (collection->sources.count > 1)
        return all_outright && !shared && !any_named;
    return labels.count > 1 ? all_outright || one_file
                            : one_file && collection->origins.items[0].label;
}

/* New; NULL if --variant-column names nothing that the origin has. */
static char *variant_of(const struct collection *collection, struct origin *origin)
{
    const struct input_file *file = file_of(collection, origin);
    const char *chosen = collection->options->variant_column;

    if (collection->labels_are_variants)
        return text_copy(label_of(origin));
    if (chosen && strcasecmp(chosen, "host") == 0 && *origin->host) {
        char *host = origin->host;

        origin->host = text_copy("");
        return host;
    }
    if (chosen)
        return params_take(&origin->params, chosen);
    return text_copy(file->variant ? file->variant : collection->sources.items[file->source].name);
}

static bool assign_variants(struct collection *collection, struct error *err)
{
    SCOPED(index_release) struct index names = {0};
    struct strlist *variants = &collection->data->variants;

    EACH_ORIGIN (origin, collection) {
        SCOPED(mem_free) char *name = variant_of(collection, origin);

        if (!name) {
            error_record(err, ERROR_USAGE, "--variant-column: %s has no '%s' at line %zu",
                         file_of(collection, origin)->path, collection->options->variant_column,
                         origin->line);
            params_hint(collection, err);
            return false;
        }
        origin->variant = index_intern_text(&names, name);
        if (origin->variant == variants->count)
            strlist_add(variants, name);
        if (variants->count > MOST_VARIANTS)
            return error_set(err, ERROR_USAGE, "more variants than the limit of %d", MOST_VARIANTS);
    }
    if (variants->count > 1 || file_of(collection, &collection->origins.items[0])->is_own)
        return true;
    error_record(err, ERROR_USAGE, "there is only one variant, '%s', and so nothing to compare",
                 variants->items[0]);
    error_add_line(err, "Give a second path, or name the column or parameter that holds the "
                        "variants with --variant-column.");
    params_hint(collection, err);
    return false;
}

/* Whether leaving the labels out would pool different things. */
static const struct origin *find_label_clash(const struct collection *collection)
{
    SCOPED(index_release) struct index cells = {0};
    SCOPED(mem_free) const char **labels = mem_new(collection->origins.count, sizeof *labels);

    EACH_ORIGIN (origin, collection) {
        SCOPED(buf_release) struct buf key = {0};

        key_add_number(&key, origin->variant);
        origin_case_key(origin, &key);

        const char **first = &labels[index_intern(&cells, &key)];
        if (*first && !text_equal(*first, label_of(origin)))
            return origin;
        *first = label_of(origin);
    }
    return NULL;
}

static void place_labels(struct collection *collection)
{
    const struct origin *clash = find_label_clash(collection), *first = collection->origins.items;
    bool one_command = true;

    EACH_ORIGIN (origin, collection) {
        const bool is_plain = origin->label_kind && !text_equal(origin->label_kind, "variant");
        const char *key = is_plain ? origin->label_kind : "setting";

        if (clash)
            strmap_set(&origin->params, strmap_get(&origin->params, key) ? "label" : key,
                       label_of(origin));
        one_command &= origin->label && text_equal(origin->label_kind, "command") &&
                       text_equal(origin->label, first->label);
    }
    EACH_ORIGIN (origin, collection) {
        if (one_command)
            text_assign(&origin->title, origin->label);
    }
    if (clash && text_equal(clash->label_kind, "variant") && !collection->options->variant_column)
        warnings_add(&collection->warnings, "nested-variants",
                     "The paths are compared, for each variant that the files name. To compare "
                     "those variants, file by file, add --variant-column variant");
}

/* Two files from one host each are meant to be compared, whatever the hosts were called. */
static void unite_hosts(struct collection *collection)
{
    SCOPED(mem_free) const char **hosts = mem_new(collection->data->variants.count, sizeof *hosts);
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(buf_release) struct buf joined = {0};

    EACH_ORIGIN (origin, collection) {
        if (hosts[origin->variant] && !text_equal(hosts[origin->variant], origin->host))
            return;
        hosts[origin->variant] = origin->host;
        if (*origin->host)
            strlist_intern(&names, origin->host);
    }
    strlist_join(&joined, &names, ", ");
    EACH_ORIGIN (origin, collection)
        text_assign(&origin->host, buf_str(&joined));
    if (names.count > 1)
        warnings_add(&collection->warnings, "different-hosts",
                     "The variants ran on different hosts (%s), and the cost includes every "
                     "difference between them",
                     buf_str(&joined));
}

/* The first variant is the baseline. But a folder has no order, and names may speak against it. */
static void check_baseline(struct collection *collection)
{
    const struct strlist *variants = &collection->data->variants;
    const bool is_named_so = name_has_word(variants->items[0], BASELINES);
    bool is_guess = false;

    if (is_named_so || !collection->labels_are_variants)
        notes_remove(&collection->warnings.notes, NOTE_BASELINE_ASSUMED);
    if (is_named_so || collection->sources.count > 1 || collection->files.items[0].is_own)
        return;
    EACH_ORIGIN (origin, collection)
        is_guess |= file_of(collection, origin)->variant ||
                    name_is_among(variants->items[origin->variant], BASELINES);
    if (is_guess)
        warnings_add(&collection->warnings, NOTE_BASELINE_ASSUMED,
                     "%s is taken for the baseline only because it comes first; if it is not, the "
                     "sign of the cost is wrong. Settle it with --baseline",
                     variants->items[0]);
}

bool match_origins(struct collection *collection, struct error *err)
{
    const bool is_chosen_by_user = collection->options->variant_column != NULL;

    commands_generalise(collection);
    collection->labels_are_variants = labels_are_variants(collection);
    paths_interpret(collection, collection->sources.count == 1 &&
                                    !collection->labels_are_variants && !is_chosen_by_user);
    params_add_paths(collection);
    /* Where something else names the variants, runs from different paths must still stay apart. */
    EACH_ORIGIN (origin, collection) {
        if (is_chosen_by_user && collection->sources.count > 1)
            strmap_set(&origin->params, "path",
                       collection->sources.items[file_of(collection, origin)->source].name);
    }
    if (!params_ignore(collection, err) || !assign_variants(collection, err))
        return false;
    if (!collection->labels_are_variants) {
        unite_hosts(collection);
        place_labels(collection);
    }
    check_baseline(collection);
    return true;
}
