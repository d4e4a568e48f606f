#include "kernel/build/build.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "kernel/build/cache.h"
#include "kernel/build/compile.h"
#include "kernel/build/configure.h"
#include "kernel/build/layout.h"
#include "kernel/build/sources.h"
#include "kernel/build/toolchain.h"
#include "kernel/dotconfig.h"

/* Raise it when the same order comes to give another kernel. */
enum { RECIPE_VERSION = 1 };

static void choose_key(struct built_kernel *kernel, const struct buf *shared)
{
    const struct strmap *options = &kernel->order->kconfig;
    SCOPED(buf_release) struct buf recipe = {0};

    buf_printf(&recipe, "%d\n%s\n%s\n", RECIPE_VERSION, buf_str(shared), kernel->tree);
    for (size_t i = 0; i < options->count; i++)
        buf_printf(&recipe, "%s=%s\n", options->items[i].key, options->items[i].value);
    kernel->key = cache_key(buf_str(&recipe));
}

static bool is_built(const struct build_site *site, const struct built_kernel *kernel)
{
    bool is_there = true;

    for (uint32_t layout = 0; is_there && layout <= site->layouts; layout++) {
        SCOPED(mem_free) char *image = cache_image(kernel->key, layout);

        is_there = access(image, F_OK) == 0;
    }
    return is_there;
}

static bool read_config(const struct built_kernel *kernel, struct strmap *out, struct error *err)
{
    SCOPED(mem_free) char *path = cache_file(kernel->key, CACHE_CONFIG);

    return dotconfig_read(path, out, err);
}

/* Also when an earlier attempt got that far: a tool that was missing then decides some options. */
static bool prepare(const struct workspace *workspace, const struct buf *base,
                    const struct built_kernel *kernel, struct error *err)
{
    SCOPED(mem_free) char *folder = cache_file(kernel->key, "");
    SCOPED(mem_free) char *kept = cache_file(kernel->key, CACHE_CONFIG);
    SCOPED(mem_free) char *image = cache_image(kernel->key, 0);
    SCOPED(mem_free) char *made = text_format("%s/.config", workspace->out);
    SCOPED(strmap_release) struct strmap config = {0};

    workspace_tell(workspace, "Configuring '%s'.", kernel->name);
    return sources_check_out(workspace, kernel->tree, err) && sources_check_links(workspace, err) &&
           (!workspace->site->layouts || layout_check_tree(workspace, err)) &&
           (access(image, F_OK) == 0 ||
            (configure_kernel(workspace, base, &kernel->order->kconfig, err) &&
             dir_make(folder, 0755, err) && workspace_copy_file(made, kept, err))) &&
           read_config(kernel, &config, err) && toolchain_check(&config, err);
}

static bool tell_what_moved(const struct workspace *workspace, const struct built_kernel *first,
                            const struct built_kernel *kernel, struct error *err)
{
    enum { MOST_LISTED = 20 };
    SCOPED(strmap_release) struct strmap before = {0}, after = {0};
    SCOPED(buf_release) struct buf list = {0};
    size_t moved = 0;

    if (!read_config(first, &before, err) || !read_config(kernel, &after, err))
        return false;
    for (size_t i = 0; i < before.count; i++) {
        if (!strmap_get(&after, before.items[i].key))
            strmap_set(&after, before.items[i].key, "n");
    }
    for (const struct strpair *o = after.items; o < after.items + after.count; o++) {
        const char *was = dotconfig_value(&before, o->key);

        if (!text_equal(was, o->value) && !strmap_get(&kernel->order->kconfig, o->key) &&
            !strmap_get(&first->order->kconfig, o->key) && moved++ < MOST_LISTED)
            buf_printf(&list, "\n  %s: %s -> %s", o->key, was, o->value);
    }
    if (moved > MOST_LISTED)
        buf_printf(&list, "\n  and %zu more, which the report lists", moved - MOST_LISTED);
    if (moved)
        workspace_tell(workspace, "From '%s' to '%s', these options move too:%s", first->name,
                       kernel->name, buf_str(&list));
    return true;
}

static bool finish(const struct workspace *workspace, struct built_kernel *kernel,
                   struct error *err)
{
    SCOPED(mem_free) char *path = cache_file(kernel->key, CACHE_CODE);
    SCOPED(buf_release) struct buf code = {0};

    if (is_built(workspace->site, kernel))
        workspace_tell(workspace, "The kernel of '%s' is in the cache.", kernel->name);
    else if (workspace->site->only_checks)
        return true;
    else if (!sources_check_out(workspace, kernel->tree, err) ||
             !compile_kernel(workspace, kernel, err))
        return false;
    if (!file_read(path, 64, &code, err))
        return false;
    kernel->code = buf_take(&code);
    return true;
}

static bool blame(const struct built_kernel *kernel, struct error *err)
{
    return err->kind != ERROR_INTERRUPTED && error_blame(err, "variant '%s'", kernel->name);
}

bool kernels_build(const struct build_site *site, struct built_kernel *kernels, size_t count,
                   struct error *err)
{
    SCOPED(workspace_release) struct workspace workspace = {0};
    SCOPED(buf_release) struct buf base = {0}, shared = {0};
    bool ok = toolchain_check(NULL, err) && configure_read_base(site, &base, err) &&
              toolchain_describe(&shared, err) && workspace_open(&workspace, site, err);

    buf_printf(&shared, "%s%s\n%s", buf_str(&workspace.identity), buf_str(&base),
               site->base_config && site->for_guests ? guest_config_text : "");
    for (size_t i = 0; ok && i < count; i++) {
        ok = sources_find(&workspace, &kernels[i], err) || blame(&kernels[i], err);
        if (ok)
            choose_key(&kernels[i], &shared);
    }
    /* Backwards, which leaves the first one's sources in place. */
    for (size_t i = count; ok && i-- > 0;)
        ok = is_built(site, &kernels[i]) || prepare(&workspace, &base, &kernels[i], err) ||
             blame(&kernels[i], err);
    for (size_t i = 1; ok && i < count; i++)
        ok = tell_what_moved(&workspace, kernels, &kernels[i], err);
    for (size_t i = 0; ok && i < count; i++)
        ok = finish(&workspace, &kernels[i], err) || blame(&kernels[i], err);
    return ok;
}
