/* hyperfine saves "gzip -1 f" and "gzip -9 f" for one command with a parameter. They get their
 * common label back, "gzip -{level} f", so that the sweep is not taken for so many variants. */
#include <string.h>

#include "base/text.h"
#include "import/collection.h"
#include "reader/index.h"

/* The origins that are each the nth command of their parameters' values. */
struct family {
    VEC_FIELDS(struct origin *);
};

/* Moves every cursor past its own value of `key`, if each is at one. */
static bool skip_value(const struct family *family, const char **cursors, const char *key)
{
    bool differs = false;

    for (size_t i = 0; i < family->count; i++) {
        const char *value = strmap_get(&family->items[i]->params, key);

        if (!value || !text_starts(cursors[i], value))
            return false;
        differs |= !text_equal(value, strmap_get(&family->items[0]->params, key));
    }
    for (size_t i = 0; differs && i < family->count; i++)
        cursors[i] += strlen(strmap_get(&family->items[i]->params, key));
    return differs;
}

static bool all_at(const char *const *cursors, size_t count, char c)
{
    for (size_t i = 0; i < count; i++) {
        if (*cursors[i] != c)
            return false;
    }
    return true;
}

static void generalise(const struct family *family)
{
    const struct strmap *params = &family->items[0]->params;
    SCOPED(mem_free) const char **cursors = mem_new(family->count, sizeof *cursors);
    SCOPED(buf_release) struct buf label = {0};

    for (size_t i = 0; i < family->count; i++)
        cursors[i] = family->items[i]->label;
    while (!all_at(cursors, family->count, '\0')) {
        size_t k = 0;

        while (k < params->count && !skip_value(family, cursors, params->items[k].key))
            k++;
        if (k < params->count) {
            buf_printf(&label, "{%s}", params->items[k].key);
            continue;
        }
        if (!all_at(cursors, family->count, *cursors[0]))
            return;
        buf_putc(&label, *cursors[0]);
        for (size_t i = 0; i < family->count; i++)
            cursors[i]++;
    }
    for (size_t i = 0; i < family->count; i++)
        text_assign(&family->items[i]->label, buf_str(&label));
}

static void generalise_file(struct origin *origins, size_t count)
{
    SCOPED(index_release) struct index settings = {0};
    SCOPED(mem_free) size_t *seen = mem_new(count, sizeof *seen);
    SCOPED(mem_free) struct family *families = mem_new(count, sizeof *families);

    for (size_t i = 0; i < count; i++) {
        SCOPED(buf_release) struct buf key = {0};

        if (!origins[i].label || !text_equal(origins[i].label_kind, "command"))
            continue;
        key_add_map(&key, &origins[i].params);

        struct family *family = &families[seen[index_intern(&settings, &key)]++];
        *VEC_ADD(family) = &origins[i];
    }
    for (size_t i = 0; i < count; i++) {
        if (families[i].count > 1)
            generalise(&families[i]);
        mem_free(&families[i].items);
    }
}

void commands_generalise(struct collection *collection)
{
    struct origin *origins = collection->origins.items;

    for (size_t first = 0, end = 0; first < collection->origins.count; first = end) {
        while (end < collection->origins.count && origins[end].file == origins[first].file)
            end++;
        generalise_file(origins + first, end - first);
    }
}
