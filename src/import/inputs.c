/* From operands to the files that they stand for, and a name for each. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "import/collection.h"
#include "reader/bounds.h"
#include "reader/index.h"
#include "reader/table/naming.h"

#define EXTENSIONS "txt log out res csv tsv md json dat ktoll html lst"

struct walk {
    struct collection *collection;
    uint32_t source;
    size_t root_size;
    struct index seen; /* each variant's files and folders, by inode */
};

static bool exists(const char *path)
{
    return text_equal(path, "-") || access(path, F_OK) == 0;
}

/* Both sides may hold "=": SLAB_VIRTUAL=y=logs/mitigations=off. */
static bool split_operand(const char *operand, struct source *out, struct error *err)
{
    const char *path = operand;

    while (!exists(path)) {
        const char *sign = strchr(path + (path == operand && *path), '=');

        if (!sign) {
            const size_t name_size = strcspn(operand, "=/");

            return error_errno(err, ERROR_USAGE, "cannot read '%s'",
                               operand[name_size] == '=' ? operand + name_size + 1 : operand);
        }
        path = sign + 1;
    }
    out->path = text_copy(path);
    for (size_t size = strlen(path); size > 1 && path[size - 1] == '/'; size--)
        out->path[size - 1] = '\0';
    out->is_named = path > operand;
    out->name = out->is_named ? text_copy_n(operand, (size_t)(path - operand - 1)) : NULL;
    return true;
}

/* The parts of a path, with a file's usual extension taken off. */
static void path_parts(const struct source *source, struct strlist *out)
{
    const bool is_bare = text_equal(source->path, ".") || text_ends(source->path, "..");
    SCOPED(mem_free) char *real = is_bare ? realpath(source->path, NULL) : NULL;

    strlist_split(out, real ? real : text_equal(source->path, "-") ? "stdin" : source->path, "/");
    if (out->count == 0)
        strlist_add(out, "/");

    char *last = out->items[out->count - 1], *dot = strrchr(last, '.');
    if (dot && dot > last && name_is_among(dot + 1, EXTENSIONS))
        *dot = '\0';
}

static bool all_share(const struct strlist *parts, size_t count, size_t from_start, size_t from_end,
                      bool at_end)
{
    const char *shared = NULL;

    for (size_t i = 0; i < count; i++) {
        if (parts[i].count == 0)
            continue;
        if (parts[i].count < from_start + from_end + 2)
            return false;

        const char *part = parts[i].items[at_end ? parts[i].count - 1 - from_end : from_start];
        if (shared && !text_equal(part, shared))
            return false;
        shared = part;
    }
    return shared != NULL;
}

static bool is_taken(const struct collection *collection, const char *name)
{
    for (size_t i = 0; i < collection->sources.count; i++) {
        if (text_equal(collection->sources.items[i].name, name))
            return true;
    }
    return false;
}

/* By the part of its path that differs from the others': a/res.txt and b/res.txt are a and b. */
static void name_sources(struct collection *collection)
{
    const size_t count = collection->sources.count;
    SCOPED(mem_free) struct strlist *parts = mem_new(count, sizeof *parts);
    size_t head = 0, tail = 0;

    for (size_t i = 0; i < count; i++) {
        if (!collection->sources.items[i].is_named)
            path_parts(&collection->sources.items[i], &parts[i]);
    }
    while (all_share(parts, count, head, tail, false))
        head++;
    while (all_share(parts, count, head, tail, true))
        tail++;
    for (size_t i = 0; i < count; i++) {
        SCOPED(buf_release) struct buf name = {0};

        for (size_t k = head; k + tail < parts[i].count; k++)
            buf_printf(&name, "%s%s", k > head ? "/" : "", parts[i].items[k]);
        if (name.size > 0 && is_taken(collection, name.data))
            buf_printf(&name, " (%zu)", i + 1);
        if (name.size > 0)
            collection->sources.items[i].name = buf_take(&name);
        strlist_release(&parts[i]);
    }
}

/* A file that is reached twice would count as two runs that agree perfectly. */
static bool is_new(struct walk *walk, const char *path, const struct stat *info)
{
    SCOPED(buf_release) struct buf key = {0};
    const uint32_t before = walk->seen.count;

    key_add(&key, walk->collection->sources.items[walk->source].name);
    buf_add(&key, &info->st_dev, sizeof info->st_dev);
    buf_add(&key, &info->st_ino, sizeof info->st_ino);
    if (index_intern(&walk->seen, &key) == before)
        return true;
    warnings_add(&walk->collection->warnings, "skipped-file",
                 "%s was reached already by another path, and counts once", path);
    return false;
}

static bool add_file(struct walk *walk, const char *path, struct error *err)
{
    if (walk->collection->files.count >= MOST_FILES)
        return error_set(err, ERROR_USAGE, "more files than the limit of %d", MOST_FILES);

    struct input_file *file = VEC_ADD(&walk->collection->files);
    file->source = walk->source;
    file->path = text_copy(path);
    file->relative = file->path + walk->root_size;
    file->relative += *file->relative == '/';
    return true;
}

static bool visit(struct walk *walk, const char *path, unsigned depth, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};
    struct stat info;

    if ((text_equal(path, "-") ? fstat(STDIN_FILENO, &info) : stat(path, &info)) < 0) {
        if (depth == 0)
            return error_errno(err, ERROR_USAGE, "cannot read '%s'", path);
        warnings_add(&walk->collection->warnings, "skipped-file", "%s cannot be reached", path);
        return true;
    }
    if (!is_new(walk, path, &info))
        return true;
    /* A pipe is read only if it was named: one that lies in a folder may never end. */
    if (!S_ISDIR(info.st_mode))
        return (depth > 0 && !S_ISREG(info.st_mode)) || add_file(walk, path, err);
    if (depth >= MOST_FOLDER_DEPTH)
        return error_set(err, ERROR_USAGE, "'%s' is nested deeper than the limit of %d folders",
                         path, MOST_FOLDER_DEPTH);
    walk->collection->sources.items[walk->source].is_folder = true;
    if (!dir_list(path, &names, err)) {
        err->kind = ERROR_USAGE;
        return false;
    }
    for (size_t i = 0; i < names.count; i++) {
        SCOPED(mem_free) char *child = text_format("%s/%s", path, names.items[i]);

        if (names.items[i][0] != '.' && !text_ends(child, "~") &&
            !visit(walk, child, depth + 1, err))
            return false;
    }
    return true;
}

bool inputs_find(struct collection *collection, const struct strlist *operands, struct error *err)
{
    struct walk walk = {.collection = collection};
    bool ok = true;

    if (operands->count == 0 || operands->count > MOST_PATHS)
        return error_set(err, ERROR_USAGE, "give from 1 to %d paths", MOST_PATHS);
    for (size_t i = 0; i < operands->count; i++) {
        if (!split_operand(operands->items[i], VEC_ADD(&collection->sources), err))
            return false;
    }
    name_sources(collection);
    for (; ok && walk.source < collection->sources.count; walk.source++) {
        const char *path = collection->sources.items[walk.source].path;

        walk.root_size = strlen(path);
        ok = visit(&walk, path, 0, err);
    }
    index_release(&walk.seen);
    return ok;
}
