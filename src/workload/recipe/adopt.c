#include "workload/recipe/adopt.h"

#include <string.h>

#include "base/text.h"
#include "reader/yaml_file.h"
#include "workload/latency.h"
#include "workload/recipe/parse.h"

bool recipe_is_path(const char *name)
{
    const char *dot = strrchr(name, '.');

    return strchr(name, '/') || (dot && (!strcasecmp(dot, ".yaml") || !strcasecmp(dot, ".yml")));
}

bool recipe_open(const char *path, struct workload_recipe **out, struct error *err)
{
    SCOPED(buf_release) struct buf text = {0};

    return yaml_file_read(path, &text, err) &&
           workload_recipe_parse(path, &text, RECIPE_PLAIN, out, err);
}

static bool has_rate(const struct workload_spec *spec)
{
    for (size_t i = 0; i < spec->sweeps.count; i++) {
        if (text_equal(spec->sweeps.items[i].name, RECIPE_RATE_PARAM))
            return true;
    }
    return false;
}

static const char *option_of_commands(const struct workload_spec *spec)
{
    return spec->server          ? "--server"
           : spec->ready         ? "--ready"
           : spec->units         ? "--units"
           : spec->read          ? "--read"
           : spec->metrics.count ? "--metric"
                                 : NULL;
}

static void fill_in(struct workload_spec *spec, const struct workload_recipe *recipe)
{
    const char *primary = recipe->mode == RECIPE_COUNTED   ? "wall"
                          : recipe->primary                ? recipe->primary
                          : recipe->mode == RECIPE_AT_RATE ? "latency_p99"
                                                           : NULL;

    spec->ops = &recipe->ops;
    strlist_add_all(&spec->command, "/bin/sh", "-c", recipe->client, NULL);
    spec->server = text_copy(recipe->server);
    spec->ready = text_copy(recipe->ready);
    spec->read = text_copy(recipe->read);
    strlist_extend(&spec->metrics, &recipe->metrics);
    /* Without a server there is no whole trial beside turns, to give the client's figures. */
    spec->times_itself = (recipe->read || recipe->metrics.count || recipe->count) &&
                         !(recipe->throughput && recipe->server);
    if (!spec->primary || recipe->mode == RECIPE_COUNTED)
        text_assign(&spec->primary, primary);
}

bool recipe_adopt(struct workload_spec *spec, bool counts_instructions, struct error *err)
{
    const struct workload_recipe *plain = spec->ops->recipe;
    const bool is_at_rate = plain->has_rate_section && has_rate(spec);
    const enum recipe_mode mode = is_at_rate            ? RECIPE_AT_RATE
                                  : counts_instructions ? RECIPE_COUNTED
                                                        : RECIPE_PLAIN;
    struct workload_recipe *recipe;

    if (option_of_commands(spec))
        return error_set(err, ERROR_USAGE, "%s is for a command, and not for the recipe %s",
                         option_of_commands(spec), plain->name);
    if (is_at_rate && counts_instructions)
        return latency_require_clock(BASIS_INSTRUCTIONS, err);
    if (counts_instructions && spec->primary && !text_equal(spec->primary, "instructions"))
        return error_set(err, ERROR_USAGE,
                         "under --accel icount the cost is in instructions, and --primary cannot "
                         "name another metric");
    if (!workload_recipe_parse(plain->path, &plain->text, mode, &recipe, err))
        return false;
    workload_recipe_release(&spec->recipe);
    spec->recipe = recipe;
    fill_in(spec, recipe);
    return true;
}
