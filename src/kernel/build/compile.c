#include "kernel/build/compile.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/units.h"
#include "kernel/build/cache.h"
#include "kernel/build/layout.h"
#include "kernel/dotconfig.h"

struct meter {
    const struct build_site *site;
    const char *what;
    double began;
    size_t read, steps;
};

/* kbuild prints a line for each step. */
static void show_steps(void *context, const struct buf *said)
{
    struct meter *meter = context;
    SCOPED(buf_release) struct buf line = {0};

    for (; meter->read < said->size; meter->read++)
        meter->steps += said->data[meter->read] == '\n';
    buf_printf(&line, "%s: %zu steps in ", meter->what, meter->steps);
    format_duration(&line, ceil(clock_now() - meter->began));
    meter->site->tell(meter->site->context, buf_str(&line), true);
}

static bool make_all(const struct workspace *workspace, const char *what, struct error *err)
{
    struct meter meter = {workspace->site, what, clock_now()};
    SCOPED(tool_release) struct tool make = {.watch = show_steps, .context = &meter};

    workspace_tell(workspace, "%s.", what);
    workspace_make(workspace, &make);
    return tool_run(&make, ERROR_FAILED, err) ||
           (err->kind != ERROR_INTERRUPTED && error_wrap(err, "the build failed"));
}

static bool read_product(const struct workspace *workspace, const char *name, struct buf *out,
                         struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/%s", workspace->out, name);

    return file_read(path, SIZE_MAX, out, err);
}

/* The links into the workspace would soon lead to another kernel. */
static bool install_modules(const struct workspace *workspace, const char *key, struct error *err)
{
    static const char *const links[] = {"build", "source"};
    SCOPED(mem_free) char *folder = cache_file(key, CACHE_MODULES);
    SCOPED(tool_release) struct tool make = {0};
    SCOPED(buf_release) struct buf release = {0};

    workspace_make(workspace, &make);
    strlist_add_all(&make.words, "modules_install", "INSTALL_MOD_STRIP=1", NULL);
    strlist_addf(&make.words, "INSTALL_MOD_PATH=%s", folder);
    bool ok = tree_remove(folder, err) && tool_run(&make, ERROR_FAILED, err) &&
              read_product(workspace, "include/config/kernel.release", &release, err);
    for (size_t i = 0; ok && i < COUNT_OF(links); i++) {
        SCOPED(mem_free)
        char *link = text_format("%s/lib/modules/%s/%s", folder, text_trim(release.data), links[i]);

        ok = tree_remove(link, err);
    }
    return ok || error_wrap(err, "cannot install its modules");
}

/* vmlinux.o has all the code, and since 6.1 no time of the build. */
static bool record_code(const struct workspace *workspace, const char *key,
                        const struct strlist *modules, struct error *err)
{
    SCOPED(tool_release) struct tool summer = {0};
    SCOPED(mem_free) char *path = cache_file(key, CACHE_CODE);

    strlist_add_all(&summer.words, "-C", workspace->out, "sh", "-c",
                    "cksum vmlinux.o $(find arch -name vmlinux.lds) \"$@\"", "sh", NULL);
    strlist_extend(&summer.words, modules);
    if (!tool_run(&summer, ERROR_FAILED, err))
        return false;
    SCOPED(mem_free) char *code = cache_key(buf_str(&summer.said));
    return file_write(path, code, strlen(code), 0644, err);
}

static bool keep_companions(const struct workspace *workspace, const char *key, struct error *err)
{
    SCOPED(buf_release) struct buf config = {0}, order = {0};
    SCOPED(strlist_release) struct strlist modules = {0};

    if (!read_product(workspace, ".config", &config, err))
        return false;
    if (dotconfig_option(buf_str(&config), "CONFIG_MODULES") == 'y' &&
        !(read_product(workspace, "modules.order", &order, err) &&
          install_modules(workspace, key, err)))
        return false;
    strlist_split(&modules, buf_str(&order), "\n");
    return record_code(workspace, key, &modules, err);
}

static bool find_image(const struct workspace *workspace, char **out, struct error *err)
{
    SCOPED(tool_release) struct tool make = {0};

    workspace_make(workspace, &make);
    strlist_add_all(&make.words, "-s", "image_name", NULL);
    if (!tool_run(&make, ERROR_FAILED, err))
        return error_wrap(err, "'make image_name' failed");
    *out = text_format("%s/%s", workspace->out, buf_str(&make.said));
    return true;
}

static bool link_layout(const struct workspace *workspace, const struct built_kernel *kernel,
                        uint32_t layout, struct error *err)
{
    SCOPED(buf_release) struct buf before = {0}, after = {0};
    SCOPED(mem_free)
    char *what = text_format("Linking '%s' in layout %u of %u", kernel->name, layout,
                             workspace->site->layouts);

    return read_product(workspace, "System.map", &before, err) &&
           layout_choose(workspace, hash_bytes(kernel->key, strlen(kernel->key)) + layout, err) &&
           make_all(workspace, what, err) && read_product(workspace, "System.map", &after, err) &&
           (!text_equal(buf_str(&before), buf_str(&after)) ||
            error_set(err, ERROR_FAILED, "--layouts moved no function of this kernel"));
}

bool compile_kernel(const struct workspace *workspace, const struct built_kernel *kernel,
                    struct error *err)
{
    SCOPED(mem_free) char *kept = cache_file(kernel->key, CACHE_CONFIG);
    SCOPED(mem_free) char *config = text_format("%s/.config", workspace->out);
    SCOPED(mem_free)
    char *what = text_format("Building '%s' from %s", kernel->name, kernel->origin);
    SCOPED(mem_free) char *product = NULL;
    bool ok = workspace_copy_file(kept, config, err) && layout_forget(workspace, err) &&
              make_all(workspace, what, err) && find_image(workspace, &product, err);

    for (uint32_t layout = 0; ok && layout <= workspace->site->layouts; layout++) {
        SCOPED(mem_free) char *image = cache_image(kernel->key, layout);

        if (access(image, F_OK) != 0)
            ok = (layout ? link_layout(workspace, kernel, layout, err)
                         : keep_companions(workspace, kernel->key, err)) &&
                 workspace_copy_file(product, image, err);
    }
    return ok;
}
