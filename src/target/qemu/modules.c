#include "target/qemu/modules.h"

#include <elf.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "base/strmap.h"
#include "base/text.h"
#include "kernel/unpack.h"

enum { MODULE_MOST_BYTES = 512 << 20 };

/* The kernel reads '-' in a module's name as '_'. New. */
static char *module_name(const char *file)
{
    char *name = text_copy_n(file, strcspn(file, "."));

    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

static bool is_module_file(const char *file)
{
    return text_ends(file, ".ko") || text_ends(file, ".ko.xz") || text_ends(file, ".ko.zst") ||
           text_ends(file, ".ko.gz");
}

static bool index_folder(const char *folder, struct strmap *paths, struct error *err)
{
    SCOPED(mem_free) char *root = text_copy(folder);
    char *const roots[] = {root, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);

    if (!walk)
        return error_errno(err, ERROR_FAILED, "cannot look for modules in '%s'", folder);
    for (FTSENT *entry; (entry = fts_read(walk));) {
        /* A build tree keeps older builds' modules, staged for packages, in these. */
        if (entry->fts_info == FTS_D && entry->fts_level > 0 &&
            (entry->fts_name[0] == '.' || text_equal(entry->fts_name, "debian") ||
             text_equal(entry->fts_name, "tar-install") || text_equal(entry->fts_name, "rpmbuild")))
            fts_set(walk, entry, FTS_SKIP);
        if (is_module_file(entry->fts_name)) {
            SCOPED(mem_free) char *name = module_name(entry->fts_name);

            strmap_set(paths, name, entry->fts_path);
        }
    }
    fts_close(walk);
    return true;
}

static bool copy_out(const struct buf *file, uint64_t offset, void *out, size_t size)
{
    if (offset > file->size || size > file->size - offset)
        return false;
    memcpy(out, buf_str(file) + offset, size);
    return true;
}

static bool find_modinfo(const struct buf *file, Elf64_Shdr *out)
{
    static const char wanted[] = ".modinfo";
    Elf64_Ehdr header;
    Elf64_Shdr names;
    char name[sizeof wanted];

    if (!copy_out(file, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        !copy_out(file, header.e_shoff + header.e_shstrndx * sizeof names, &names, sizeof names))
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        if (copy_out(file, header.e_shoff + i * sizeof *out, out, sizeof *out) &&
            copy_out(file, names.sh_offset + out->sh_name, name, sizeof name) &&
            memcmp(name, wanted, sizeof name) == 0)
            return out->sh_offset <= file->size && out->sh_size <= file->size - out->sh_offset;
    }
    return false;
}

static bool read_dependencies(const struct buf *file, struct strlist *out)
{
    static const char key[] = "depends=";
    Elf64_Shdr section;

    if (!find_modinfo(file, &section))
        return false;
    const char *info = buf_str(file) + section.sh_offset;
    for (size_t at = 0; at < section.sh_size; at += strlen(info + at) + 1) {
        if (text_starts(info + at, key))
            strlist_split(out, info + at + strlen(key), ",");
    }
    return true;
}

/* Recurses once for each module at most, since `seen` only grows. */
static bool add_module(const struct strmap *paths, const char *wanted, // NOLINT(misc-no-recursion)
                       struct strlist *seen, struct modules *out, struct error *err)
{
    SCOPED(mem_free) char *name = module_name(wanted);
    SCOPED(buf_release) struct buf bytes = {0};
    SCOPED(strlist_release) struct strlist needs = {0};
    const char *path = strmap_get(paths, name);

    if (!path || strlist_find(seen, name, NULL))
        return true;
    strlist_add(seen, name);
    if (!unpack_file(path, MODULE_MOST_BYTES, &bytes, err))
        return error_wrap(err, "cannot read the module %s", name);
    if (!read_dependencies(&bytes, &needs))
        return error_set(err, ERROR_USAGE, "'%s' is not a 64-bit kernel module", path);
    for (size_t i = 0; i < needs.count; i++) {
        if (!add_module(paths, needs.items[i], seen, out, err))
            return false;
    }
    *VEC_ADD(out) = (struct module){.name = text_copy(name), .bytes = bytes};
    bytes = (struct buf){0};
    return true;
}

bool modules_collect(const char *folder, const struct strlist *wanted, struct modules *out,
                     struct error *err)
{
    SCOPED(strmap_release) struct strmap paths = {0};
    SCOPED(strlist_release) struct strlist seen = {0};

    if (!index_folder(folder, &paths, err))
        return false;
    for (size_t i = 0; i < wanted->count; i++) {
        if (!add_module(&paths, wanted->items[i], &seen, out, err))
            return false;
    }
    return true;
}

void modules_release(struct modules *modules)
{
    for (size_t i = 0; i < modules->count; i++) {
        free(modules->items[i].name);
        buf_release(&modules->items[i].bytes);
    }
    free(modules->items);
    *modules = (struct modules){0};
}
