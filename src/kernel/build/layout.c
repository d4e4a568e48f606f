#include "kernel/build/layout.h"

#include <string.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "kernel/build/toolchain.h"

#define ARCHIVE "vmlinux.a"
#define GAPS "ktoll-gaps"

/* Gaps of up to 496 bytes reach every place in a cache line, add up to pages within a folder of
 * the kernel, and let its code grow by only about 3%. */
enum { GAP_STEP = 16, GAP_SIZES = 32 };

static bool put(const struct workspace *workspace, const char *name, const struct buf *bytes,
                struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/%s", workspace->out, name);

    return file_write(path, buf_str(bytes), bytes->size, 0644, err);
}

static void start(const struct workspace *workspace, enum toolchain_part part, struct tool *tool)
{
    SCOPED(mem_free) char *program = toolchain_program(part);

    strlist_add_all(&tool->words, "-C", workspace->out, program, NULL);
}

bool layout_check_tree(const struct workspace *workspace, struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/Makefile", workspace->tree);
    SCOPED(buf_release) struct buf text = {0};

    return file_read(path, 8 << 20, &text, err) &&
           (strstr(buf_str(&text), ARCHIVE) ||
            error_set(err, ERROR_USAGE, "--layouts needs Linux 6.1 or later"));
}

bool layout_forget(const struct workspace *workspace, struct error *err)
{
    SCOPED(mem_free) char *archive = text_format("%s/" ARCHIVE, workspace->out);

    return tree_remove(archive, err);
}

/* On x86 the filling is int3, which objtool accepts between functions. */
static bool assemble_gap(const struct workspace *workspace, uint32_t size, struct buf *object,
                         struct error *err)
{
    static const char *const sections[] = {".text", ".data", ".section .rodata"};
    SCOPED(tool_release) struct tool compiler = {0};
    SCOPED(buf_release) struct buf source = {0};
    SCOPED(mem_free) char *path = text_format("%s/" GAPS "/gap.o", workspace->out);

    for (size_t i = 0; i < COUNT_OF(sections); i++)
        buf_printf(&source, "%s\n.fill %u, 1, 0xcc\n", sections[i], size);
    buf_printf(&source, ".bss\n.zero %u\n.section .note.GNU-stack, \"\", %%progbits\n", size);
    start(workspace, TOOLCHAIN_COMPILER, &compiler);
    strlist_add_all(&compiler.words, "-c", "-o", path, GAPS "/gap.s", NULL);
    return put(workspace, GAPS "/gap.s", &source, err) && tool_run(&compiler, ERROR_FAILED, err) &&
           file_read(path, 1 << 20, object, err);
}

/* Adds each object and its gap to `list`. */
static bool make_gaps(const struct workspace *workspace, const struct strlist *objects,
                      uint64_t seed, struct buf *list, struct error *err)
{
    struct buf gaps[GAP_SIZES] = {0};
    struct random random = random_stream(seed, 0);
    bool ok = true;

    for (size_t i = 0, count = 0; ok && i < objects->count; i++) {
        if (strstr(objects->items[i], GAPS "/"))
            continue;
        const uint32_t steps = (uint32_t)(random_next(&random) % GAP_SIZES);
        SCOPED(mem_free) char *name = text_format(GAPS "/%zu.o", count);
        SCOPED(mem_free) char *for_modpost = text_format(GAPS "/.%zu.o.cmd", count++);

        ok = (gaps[steps].size || assemble_gap(workspace, steps * GAP_STEP, &gaps[steps], err)) &&
             put(workspace, name, &gaps[steps], err) &&
             put(workspace, for_modpost, &(struct buf){0}, err);
        buf_printf(list, "%s\n%s\n", objects->items[i], name);
    }
    for (size_t i = 0; i < GAP_SIZES; i++)
        buf_release(&gaps[i]);
    return ok;
}

bool layout_choose(const struct workspace *workspace, uint64_t seed, struct error *err)
{
    SCOPED(tool_release) struct tool lister = {0}, archiver = {0};
    SCOPED(strlist_release) struct strlist objects = {0};
    SCOPED(buf_release) struct buf list = {0};
    SCOPED(mem_free) char *folder = text_format("%s/" GAPS, workspace->out);

    start(workspace, TOOLCHAIN_ARCHIVER, &lister);
    strlist_add_all(&lister.words, "t", ARCHIVE, NULL);
    start(workspace, TOOLCHAIN_ARCHIVER, &archiver);
    strlist_add_all(&archiver.words, "cDPrST", ARCHIVE, "@" GAPS "/list", NULL);
    if (!tool_run(&lister, ERROR_FAILED, err))
        return false;
    strlist_split(&objects, buf_str(&lister.said), "\n");
    return dir_make(folder, 0755, err) && make_gaps(workspace, &objects, seed, &list, err) &&
           put(workspace, GAPS "/list", &list, err) && layout_forget(workspace, err) &&
           tool_run(&archiver, ERROR_FAILED, err);
}
