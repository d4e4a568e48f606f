#include "spec/source_rules.h"

#include "base/text.h"

/* Borrowed; NULL if it asks for no build of its own. */
static const char *build_option(const struct kernel_order *order)
{
    return order->kconfig.count   ? order->kconfig.items[0].key
           : order->rev           ? "--rev"
           : order->patches.count ? "--patch"
                                  : NULL;
}

static bool apply_to_variant(const struct spec *spec, struct variant_spec *variant,
                             struct error *err)
{
    const char *option = build_option(&variant->order);
    const struct strmap *kconfig = &variant->order.kconfig;

    if (!spec->source)
        return !option ||
               error_set(err, ERROR_USAGE, "%s needs a tree to build; add --source TREE", option);
    if (variant->goal.kernel && (option || spec->layouts))
        return error_set(err, ERROR_USAGE,
                         "%s is for a kernel that ktoll builds, and '%s' has a --kernel",
                         option ? option : "--layouts", variant->goal.name);
    if (!variant->goal.kernel && (variant->modules || variant->config))
        return error_set(err, ERROR_USAGE,
                         "a kernel that ktoll builds brings its own --modules and --config; to "
                         "configure it, use --base-config");
    for (size_t i = 0; i < kconfig->count; i++) {
        if (!strmap_get(&variant->goal.expect, kconfig->items[i].key))
            strmap_set(&variant->goal.expect, kconfig->items[i].key, kconfig->items[i].value);
    }
    return true;
}

bool source_rules_apply(struct spec *spec, struct error *err)
{
    const uint32_t most_rounds = spec->rounds ? spec->rounds : spec->most_rounds;
    bool builds = false;

    if (!spec->source && (spec->base_config || spec->layouts))
        return error_set(err, ERROR_USAGE, "%s needs a tree to build; add --source TREE",
                         spec->layouts ? "--layouts" : "--base-config");
    if (most_rounds && most_rounds < spec->layouts)
        return error_set(err, ERROR_USAGE, "--layouts %u needs at least as many rounds",
                         spec->layouts);
    for (size_t i = 0; i < spec->variants.count; i++) {
        if (!apply_to_variant(spec, &spec->variants.items[i], err))
            return false;
        builds |= !spec->variants.items[i].goal.kernel;
    }
    return !spec->source || builds ||
           error_set(err, ERROR_USAGE,
                     "every variant has a --kernel, so --source would build nothing");
}
