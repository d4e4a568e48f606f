#include "cli/kernels.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/progress.h"
#include "kernel/build/build.h"
#include "kernel/build/cache.h"

static bool check_targets(const struct spec *spec, struct progress_line *line, struct error *err)
{
    const struct target_options *options = &spec->target;
    bool has_machine = false;

    for (size_t i = 0; i < spec->targets.count; i++) {
        const char *address = spec->targets.items[i];
        const struct target_ops *ops;

        if (!target_find(address, &ops, err) || (ops->check && !ops->check(options, err)))
            return false;
        if (text_equal(address, "qemu"))
            continue;
        if (options->boot != BOOT_MANUAL &&
            (text_equal(address, "local") || !options->allow_reboot))
            return error_set(err, ERROR_STATE,
                             "built kernels need a boot each: use --target qemu, --boot manual, or "
                             "--target ssh://HOST with --allow-reboot");
        has_machine = true;
    }
    if (has_machine && !spec->base_config)
        progress_tell(line,
                      "The default configuration has only virtio drivers. For a real machine, "
                      "give its own as --base-config.",
                      false);
    return true;
}

static bool adopt(struct variant_spec *variant, const char *key, const char *origin,
                  uint32_t layouts, struct error *err)
{
    SCOPED(mem_free) char *modules = cache_file(key, CACHE_MODULES);

    for (uint32_t layout = layouts > 0; layout <= layouts; layout++) {
        SCOPED(mem_free) char *image = cache_image(key, layout);

        if (access(image, R_OK) != 0)
            return error_set(err, ERROR_STATE,
                             "the kernel of '%s' has gone from '%s', and another build would not "
                             "be the same kernel; start a new run",
                             variant->goal.name, image);
        strlist_add(&variant->images, image);
    }
    variant->goal.kernel = text_copy(variant->images.items[0]);
    variant->goal.origin = text_copy(origin);
    variant->config = cache_file(key, CACHE_CONFIG);
    variant->modules = access(modules, F_OK) == 0 ? text_copy(modules) : NULL;
    return true;
}

static void note_same_code(const struct built_kernel *first, const struct built_kernel *kernel,
                           struct notes *notes)
{
    if (kernel->code && text_equal(kernel->code, first->code) &&
        !text_equal(kernel->key, first->key))
        notes_add(notes, NOTE_SAME_CODE,
                  "%s and %s compiled to the same code: this configuration does not build what "
                  "sets them apart.",
                  first->name, kernel->name);
}

bool kernels_provide(struct spec *spec, bool only_checks, struct strmap *facts, struct notes *notes,
                     struct error *err)
{
    SCOPED(progress_stop) struct progress_line line;
    SCOPED(mem_free) struct built_kernel *kernels = mem_new(spec->variants.count, sizeof *kernels);
    const struct build_site site = {.source = spec->source,
                                    .base_config = spec->base_config,
                                    .for_guests = strlist_find(&spec->targets, "qemu", NULL),
                                    .layouts = spec->layouts,
                                    .only_checks = only_checks,
                                    .tell = progress_tell,
                                    .context = &line};
    size_t count = 0;

    progress_start(&line);
    if (!spec->source)
        return true;
    for (size_t v = 0; v < spec->variants.count; v++) {
        const struct variant_spec *variant = &spec->variants.items[v];

        if (!variant->goal.kernel)
            kernels[count++] = (struct built_kernel){variant->goal.name, &variant->order};
    }
    bool ok = check_targets(spec, &line, err) && kernels_build(&site, kernels, count, err);
    for (size_t v = 0, i = 0; ok && v < spec->variants.count; v++) {
        struct variant_spec *variant = &spec->variants.items[v];
        SCOPED(mem_free) char *fact = text_format(FACT_BUILT "%s", variant->goal.name);

        if (variant->goal.kernel)
            continue;
        const struct built_kernel *kernel = &kernels[i++];
        strmap_setf(facts, fact, "%s %s", kernel->key, kernel->origin);
        note_same_code(kernels, kernel, notes);
        if (kernel->code)
            ok = adopt(variant, kernel->key, kernel->origin, spec->layouts, err);
        else
            notes_add(notes, NOTE_NOT_BUILT,
                      "The kernel of %s would be built from %s, so no target was looked at.",
                      kernel->name, kernel->origin);
    }
    while (count > 0)
        built_kernel_release(&kernels[--count]);
    return ok;
}

bool kernels_recall(struct spec *spec, const struct strmap *facts, struct error *err)
{
    for (size_t v = 0; spec->source && v < spec->variants.count; v++) {
        struct variant_spec *variant = &spec->variants.items[v];
        SCOPED(mem_free) char *name = text_format(FACT_BUILT "%s", variant->goal.name);
        SCOPED(mem_free) char *fact = text_copy(strmap_get(facts, name));
        char *origin = fact;
        const char *key = strsep(&origin, " ");

        if (variant->goal.kernel)
            continue;
        if (!origin)
            return error_set(err, ERROR_USAGE, "the results file is damaged: it names no kernel");
        if (!adopt(variant, key, origin, spec->layouts, err))
            return false;
    }
    return true;
}
