/* The parts of a file's path inside its folder, as parameters: BP100/thr8 is BP=100, thr=8. */
#include <string.h>

#include "base/text.h"
#include "import/collection.h"
#include "reader/bounds.h"
#include "reader/table/naming.h"

#define JOINERS "-_=. "

/* All the parts at one depth. The files' own names are one more level. */
struct level {
    char *first; /* the first that was seen */
    char *stem;  /* the word that each has beside its number; NULL once one has another */
    bool varies;
};

enum { FILE_LEVEL = MOST_FOLDER_DEPTH, LEVEL_COUNT };

static void cut_extension(char *name)
{
    char *dot = strrchr(name, '.');

    if (dot && dot > name && dot[1] && !dot[1 + name_letters_at(dot + 1)])
        *dot = '\0';
}

/* "thr8", "threads=8", "bp-100G" and "8threads": the word and *value are new. NULL for another. */
static char *split_part(const char *part, char **value)
{
    const size_t named = strcspn(part, "="), digits = strspn(part, "0123456789");
    size_t word = strcspn(part, "0123456789");

    if (named > 0 && part[named] && part[named + 1]) {
        *value = text_copy(part + named + 1);
        return text_copy_n(part, named);
    }
    if (digits > 0) {
        const char *rest = part + digits + strspn(part + digits, JOINERS);

        if (name_letters_at(rest) < 2 || rest[name_letters_at(rest)] ||
            name_is_among(rest, "kb mb gb tb kib mib gib ms"))
            return NULL;
        *value = text_copy_n(part, digits);
        return text_copy(rest);
    }
    if (!part[word])
        return NULL;
    *value = text_copy(part + word);
    while (word > 1 && strchr(JOINERS, part[word - 1]))
        word--;
    return text_copy_n(part, word);
}

/* Gives the parts, the last being the file's name; with `variant`, the first goes there. */
static void split_path(const struct input_file *file, struct strlist *parts, char **variant)
{
    strlist_split(parts, file->relative, "/");
    if (parts->count > 0)
        cut_extension(parts->items[parts->count - 1]);
    for (size_t i = 0; i < parts->count; i++)
        name_cut_repeat(parts->items[i]);
    for (size_t i = 0; variant && i < parts->count; i++) {
        if (*parts->items[i]) {
            text_assign(variant, parts->items[i]);
            *parts->items[i] = '\0';
            return;
        }
    }
}

static void survey(struct level *level, const char *part)
{
    SCOPED(mem_free) char *value = NULL;
    SCOPED(mem_free) char *stem = split_part(part, &value);

    if (!level->first) {
        level->first = text_copy(part);
        level->stem = text_copy(stem);
    }
    level->varies |= !text_equal(part, level->first);
    if (!text_equal(stem, level->stem))
        mem_free(&level->stem);
}

static void add_param(struct strmap *params, const struct level *level, size_t depth,
                      const char *part)
{
    SCOPED(mem_free) char *value = NULL;
    SCOPED(mem_free) char *stem = level->stem ? split_part(part, &value) : NULL;
    SCOPED(mem_free)
    char *plain = depth == FILE_LEVEL ? text_copy("file")
                  : depth == 0        ? text_copy("folder")
                                      : text_format("folder%zu", depth + 1);

    if (stem && !strmap_get(params, stem))
        strmap_set(params, stem, value);
    else if (*part && level->varies)
        strmap_set(params, plain, part);
}

void paths_interpret(struct collection *collection, bool first_part_is_variant)
{
    struct level levels[LEVEL_COUNT] = {0};

    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < collection->files.count; i++) {
            struct input_file *file = &collection->files.items[i];
            SCOPED(strlist_release) struct strlist parts = {0};

            if (file->has_runs)
                split_path(file, &parts, first_part_is_variant ? &file->variant : NULL);
            for (size_t k = 0; k < parts.count; k++) {
                const size_t depth = k + 1 == parts.count ? FILE_LEVEL : k - first_part_is_variant;

                if (depth > FILE_LEVEL)
                    continue;
                if (pass == 0)
                    survey(&levels[depth], parts.items[k]);
                else
                    add_param(&file->params, &levels[depth], depth, parts.items[k]);
            }
        }
    }
    for (size_t i = 0; i < LEVEL_COUNT; i++) {
        mem_free(&levels[i].first);
        mem_free(&levels[i].stem);
    }
}
