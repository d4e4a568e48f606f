#include "workload/kbuild/source.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "workload/kbuild/needs.h"

#define PACKAGED_DIR "/usr/src"
#define PACKAGED_PREFIX "linux-source-"
#define PACKAGED_KEY "kbuild/packaged-source"

static const struct packing {
    const char *suffix, *program, *package;
    uint32_t growth; /* room on disk for a kernel tree, over the size of its tarball */
} packings[] = {
    {".tar.xz", "xz", "xz-utils", 12},  {".tar.zst", "zstd", "zstd", 11},
    {".tar.bz2", "bzip2", "bzip2", 10}, {".tar.gz", "gzip", "gzip", 8},
    {".tgz", "gzip", "gzip", 8},        {".tar", "tar", "tar", 2},
};

static const struct packing *packing_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(packings); i++)
        if (text_ends(name, packings[i].suffix))
            return &packings[i];
    return NULL;
}

static bool holds(struct link *link, const char *dir, const char *name, bool *out,
                  struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/%s", dir, name);
    struct remote_info info;

    if (!link_stat(link, path, &info, err))
        return false;
    *out = info.kind != REMOTE_MISSING;
    return true;
}

/* The newest. It is remembered, so that a resume builds the same tree. */
static bool find_packaged(const struct workload_fixture *fixture, const char **path,
                          struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};
    size_t found = 0;

    *path = checkpoint_text(fixture->checkpoint, PACKAGED_KEY);
    if (*path)
        return true;
    if (!link_list(fixture->link, PACKAGED_DIR, &names, err) && link_is_broken(fixture->link))
        return false;
    strlist_sort(&names);
    for (size_t i = 0; i < names.count; i++)
        if (text_starts(names.items[i], PACKAGED_PREFIX) && packing_of(names.items[i])) {
            strmap_setf(&fixture->checkpoint->stored, PACKAGED_KEY, PACKAGED_DIR "/%s",
                        names.items[i]);
            found++;
        }
    *path = checkpoint_text(fixture->checkpoint, PACKAGED_KEY);
    if (!*path)
        return error_set(err, ERROR_FAILED,
                         "there is no kernel source in " PACKAGED_DIR "\nInstall the package "
                         "linux-source, or name a tree or a tarball with --param source=PATH.");
    if (found > 1)
        notes_add(fixture->notes, "kbuild-source",
                  "kbuild built %s, the newest of %zu; --param source=PATH chooses another.", *path,
                  found);
    return true;
}

static bool extract(const struct workload_fixture *fixture, const char *tarball, const char *dir,
                    struct error *err)
{
    SCOPED(job_release) struct job tar = {.output = text_format("%s/unpack.log", fixture->dir)};
    SCOPED(job_release) struct job flush = {.output = text_copy(tar.output)};

    observer_say(fixture->observer, "unpacking %s", tarball);
    /* New times: a tarball from the future, or a guest's clock, must not confuse make. */
    strlist_add_all(&tar.argv, "tar", "--extract", "--no-same-owner", "--touch", "--force-local",
                    "--file", tarball, "--directory", dir, NULL);
    strlist_add(&tar.env, "XZ_DEFAULTS=--threads=0");
    /* Otherwise the first builds would compete with the writing of the tree. */
    strlist_add_all(&flush.argv, "sync", "--file-system", dir, NULL);
    if (!link_make_dir(fixture->link, dir, 0700, 0, err) ||
        !link_run_step(fixture->link, &tar, err) || !link_run_step(fixture->link, &flush, err))
        return error_wrap(err, "cannot unpack '%s'", tarball);
    return true;
}

static bool unpack_once(const struct workload_fixture *fixture, const char *tarball, uint64_t size,
                        const char *dir, struct error *err)
{
    const struct packing *packing = packing_of(tarball);
    SCOPED(mem_free) char *mark = text_format("%s.complete", dir);
    struct remote_info marked;

    if (!packing)
        return error_set(err, ERROR_USAGE,
                         "source '%s' is neither a folder nor a tarball (.tar, .tar.xz, .tar.gz, "
                         ".tar.bz2 or .tar.zst)",
                         tarball);
    if (!link_stat(fixture->link, mark, &marked, err))
        return false;
    if (marked.kind != REMOTE_MISSING)
        return true;
    return kbuild_need_program(fixture, "tar", "tar", err) &&
           kbuild_need_program(fixture, packing->program, packing->package, err) &&
           link_remove(fixture->link, dir, err) &&
           kbuild_need_disk(fixture, size * packing->growth, "unpacking the source", err) &&
           extract(fixture, tarball, dir, err) &&
           link_write(fixture->link, mark, "", 0, 0600, 0, err);
}

/* Most tarballs hold one folder, and some the tree itself. */
static bool unpack(const struct workload_fixture *fixture, const char *tarball, uint64_t size,
                   char **tree, struct error *err)
{
    SCOPED(mem_free)
    char *dir =
        text_format("%s/linux-%" PRIx64, fixture->scratch, hash_bytes(tarball, strlen(tarball)));
    SCOPED(strlist_release) struct strlist names = {0};

    if (!unpack_once(fixture, tarball, size, dir, err) ||
        !link_list(fixture->link, dir, &names, err))
        return false;
    *tree = names.count == 1 ? text_format("%s/%s", dir, names.items[0]) : text_copy(dir);
    return true;
}

/* What makes Kbuild refuse to build elsewhere. *found is new, or NULL. */
static bool find_leftover(struct link *link, const char *tree, char **found, struct error *err)
{
    SCOPED(mem_free) char *arch_dir = text_format("%s/arch", tree);
    SCOPED(strlist_release) struct strlist archs = {0};
    SCOPED(strlist_release) struct strlist signs = {0};

    if (!link_list(link, arch_dir, &archs, err) && link_is_broken(link))
        return false;
    strlist_add_all(&signs, ".config", "include/config", NULL);
    for (size_t i = 0; i < archs.count; i++)
        if (archs.items[i][0] != '.' && !text_equal(archs.items[i], "Kconfig"))
            strlist_addf(&signs, "arch/%s/include/generated", archs.items[i]);
    for (size_t i = 0; i < signs.count && !*found; i++) {
        bool is_there;

        if (!holds(link, tree, signs.items[i], &is_there, err))
            return false;
        if (is_there)
            *found = text_copy(signs.items[i]);
    }
    return true;
}

static bool check_tree(struct link *link, const char *source, const char *tree, struct error *err)
{
    static const char *const landmarks[] = {"Makefile", "Kconfig"};
    SCOPED(mem_free) char *leftover = NULL;

    for (size_t i = 0; i < COUNT_OF(landmarks); i++) {
        bool is_there = false;

        if (!holds(link, tree, landmarks[i], &is_there, err) && link_is_broken(link))
            return false;
        if (!is_there)
            return error_set(err, ERROR_USAGE, "source '%s' is no kernel tree: it has no %s",
                             source, landmarks[i]);
    }
    if (!find_leftover(link, tree, &leftover, err))
        return false;
    if (!leftover)
        return true;
    return error_set(err, ERROR_USAGE,
                     "source '%s' has been configured or built in place (it has %s), and Kbuild "
                     "then refuses to build in another folder\nktoll does not change your tree. "
                     "Name a clean copy (git worktree add), or save your .config and run `make "
                     "mrproper` there; --param config=FILE uses the saved one.",
                     source, leftover);
}

static bool check_path(const char *path, const char *remedy, struct error *err)
{
    if (!strpbrk(path, " \t\n:"))
        return true;
    return error_set(err, ERROR_USAGE, "Kbuild cannot work in '%s': it has a blank or a colon\n%s",
                     path, remedy);
}

bool kbuild_source_find(const struct workload_fixture *fixture, const char *source, char **tree,
                        struct error *err)
{
    SCOPED(mem_free) char *found = NULL;
    struct remote_info info;

    if (!check_path(fixture->scratch, "Choose another folder with --scratch.", err))
        return false;
    if (!source && !find_packaged(fixture, &source, err))
        return false;
    if (!link_stat(fixture->link, source, &info, err))
        return false;
    if (info.kind == REMOTE_MISSING)
        return error_set(err, ERROR_USAGE, "source '%s' does not exist on the target", source);
    if (info.kind == REMOTE_FOLDER)
        found = text_copy(source);
    else if (!unpack(fixture, source, info.size, &found, err))
        return false;
    if (!check_path(found, "Rename the folder.", err) ||
        !check_tree(fixture->link, source, found, err))
        return false;
    *tree = text_copy(found);
    return true;
}
