#include "spec/defaults.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "workload/recipe/recipe.h"

/* A workload as it then was. */
struct former_ops {
    struct workload_ops ops;
    struct param_def params[];
};

/* New: "NAME.recipe.DIGEST", since two recipes may share a name. */
static char *recipe_key(const struct workload_recipe *recipe)
{
    return text_format("%s.recipe.%016" PRIx64, recipe->name,
                       hash_bytes(recipe->text.data, recipe->text.size));
}

void defaults_record(const struct spec *spec, struct buf *out)
{
    buf_printf(out, "precision=%.15g\nbudget=%.15g\n", spec->precision_pct, spec->budget_s);
    for (size_t w = 0; w < spec->workloads.count; w++) {
        const struct workload_ops *ops = spec->workloads.items[w].ops;
        size_t first = 0;

        if (ops->recipe) {
            SCOPED(mem_free) char *key = recipe_key(ops->recipe);

            buf_printf(out, "%s=\n", key);
            continue;
        }
        while (spec->workloads.items[first].ops != ops)
            first++;
        if (first < w)
            continue;
        buf_printf(out, "%s.trials=%u\n%s.warmup=%u\n", ops->name, ops->trials, ops->name,
                   ops->warmup);
        for (size_t i = 0; i < ops->param_count; i++)
            buf_printf(out, "%s.param.%s=%s\n", ops->name, ops->params[i].name,
                       ops->params[i].fallback ? ops->params[i].fallback : "");
    }
}

static bool recall_number(const struct strmap *kept, const char *owner, const char *name,
                          double *value, struct error *err)
{
    SCOPED(mem_free) char *key = text_format("%s%s%s", owner, *owner ? "." : "", name);
    const char *text = strmap_get(kept, key);
    char *end;

    if (!text)
        return true;
    *value = strtod(text, &end);
    return (end > text && !*end && *value >= 0 && (!*owner || *value <= UINT32_MAX)) ||
           error_set(err, ERROR_USAGE, "the results file is damaged: its %s is '%s'", key, text);
}

static bool recall_workload(const struct strmap *kept, struct workload_spec *workload,
                            struct error *err)
{
    const struct workload_ops *now = workload->ops;
    double trials = now->trials, warmup = now->warmup;

    if (now->recipe) {
        SCOPED(mem_free) char *key = recipe_key(now->recipe);

        return strmap_get(kept, key) ||
               error_set(
                   err, ERROR_USAGE,
                   "the recipe '%s' has changed since the run began; put it back, or start anew",
                   now->recipe->path);
    }
    if (!recall_number(kept, now->name, "trials", &trials, err) ||
        !recall_number(kept, now->name, "warmup", &warmup, err))
        return false;

    struct former_ops *then = mem_new(1, sizeof *then + now->param_count * sizeof *then->params);
    then->ops = *now;
    then->ops.trials = (uint32_t)trials;
    then->ops.warmup = (uint32_t)warmup;
    then->ops.params = now->params ? then->params : NULL;
    for (size_t i = 0; now->params && i < now->param_count; i++) {
        SCOPED(mem_free) char *key = text_format("%s.param.%s", now->name, now->params[i].name);
        const char *fallback = strmap_get(kept, key);

        then->params[i] = now->params[i];
        if (fallback)
            then->params[i].fallback = *fallback ? fallback : NULL;
    }
    workload->ops = workload->former_ops = &then->ops;
    return true;
}

bool defaults_recall(const char *record, struct spec *spec, struct error *err)
{
    SCOPED(strlist_release) struct strlist lines = {0};
    struct strmap *kept = &spec->former_defaults;

    strlist_split(&lines, record ? record : "", "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *value = lines.items[i];
        const char *key = strsep(&value, "=");

        strmap_set(kept, key, value ? value : "");
    }
    for (size_t i = 0; i < spec->workloads.count; i++) {
        if (!recall_workload(kept, &spec->workloads.items[i], err))
            return false;
    }
    return recall_number(kept, "", "precision", &spec->precision_pct, err) &&
           recall_number(kept, "", "budget", &spec->budget_s, err);
}
