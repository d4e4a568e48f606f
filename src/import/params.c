/* The origins' parameters: those that paths add, and those that the user sets aside. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "import/collection.h"

char *params_take(struct strmap *params, const char *name)
{
    for (size_t i = 0; i < params->count; i++) {
        char *value = params->items[i].value;

        if (strcasecmp(params->items[i].key, name) != 0)
            continue;
        free(params->items[i].key);
        memmove(&params->items[i], &params->items[i + 1],
                (--params->count - i) * sizeof *params->items);
        return value;
    }
    return NULL;
}

/* Whether a path's parameter only repeats one that the logs give, as thr8 does their threads. */
static bool is_repeated_by(const struct collection *collection, const char *path_key,
                           const char *own_key)
{
    EACH_ORIGIN (origin, collection) {
        const char *value = strmap_get(&file_of(collection, origin)->params, path_key);

        if (value && !text_equal(value, strmap_get(&origin->params, own_key)))
            return false;
    }
    return true;
}

static bool is_chosen(const struct collection *collection, const char *key)
{
    return collection->options->variant_column &&
           strcasecmp(key, collection->options->variant_column) == 0;
}

void params_add_paths(struct collection *collection)
{
    SCOPED(strlist_release) struct strlist judged = {0};
    SCOPED(strlist_release) struct strlist repeated = {0};

    EACH_ORIGIN (origin, collection) {
        const struct strmap *path = &file_of(collection, origin)->params;

        for (size_t i = 0; i < path->count; i++) {
            const size_t before = judged.count;

            if (strlist_intern(&judged, path->items[i].key) < before)
                continue;
            for (size_t k = 0; k < origin->params.count; k++) {
                if (is_repeated_by(collection, path->items[i].key, origin->params.items[k].key) &&
                    !is_chosen(collection, path->items[i].key))
                    strlist_intern(&repeated, path->items[i].key);
            }
        }
    }
    EACH_ORIGIN (origin, collection) {
        const struct strmap *path = &file_of(collection, origin)->params;
        struct strmap params = {0};

        for (size_t i = 0; i < path->count; i++) {
            const struct strpair *pair = &path->items[i];
            SCOPED(mem_free)
            char *key = text_format("%s%s", strmap_get(&origin->params, pair->key) ? "path-" : "",
                                    pair->key);

            if (!strlist_find(&repeated, pair->key, NULL))
                strmap_set(&params, key, pair->value);
        }
        strmap_merge(&params, &origin->params);
        strmap_release(&origin->params);
        origin->params = params;
    }
}

static bool ignore_in(struct origin *origin, const char *name)
{
    SCOPED(mem_free) char *value = params_take(&origin->params, name);

    if (strcasecmp(name, "host") == 0)
        text_assign(&origin->host, "");
    else if (strcasecmp(name, "title") == 0)
        text_assign(&origin->title, "");
    else if (strcasecmp(name, "workload") == 0)
        text_assign(&origin->workload, "");
    else
        return value != NULL;
    return true;
}

void params_hint(const struct collection *collection, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(buf_release) struct buf list = {0};

    EACH_ORIGIN (origin, collection) {
        for (size_t i = 0; i < origin->params.count && names.count < 30; i++)
            strlist_intern(&names, origin->params.items[i].key);
    }
    strlist_join(&list, &names, ", ");
    if (names.count > 0)
        error_add_line(err, "The parameters are: %s.", buf_str(&list));
}

static bool check_names(const struct collection *collection, const char *option,
                        const struct strlist *names, struct error *err)
{
    for (size_t i = 0; names && i < names->count; i++) {
        if (!strlist_find(&collection->named, names->items[i], NULL)) {
            error_record(err, ERROR_USAGE, "%s: nothing is called '%s'", option, names->items[i]);
            params_hint(collection, err);
            return false;
        }
    }
    return true;
}

bool params_ignore(struct collection *collection, struct error *err)
{
    const struct strlist *ignore = collection->options->ignore;

    for (size_t i = 0; ignore && i < ignore->count; i++) {
        bool found = false;

        EACH_ORIGIN (origin, collection)
            found |= ignore_in(origin, ignore->items[i]);
        if (found)
            strlist_intern(&collection->named, ignore->items[i]);
    }
    return check_names(collection, "--ignore", ignore, err) &&
           check_names(collection, "--by", collection->options->by, err);
}
