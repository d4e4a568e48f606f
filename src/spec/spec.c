#include "spec/spec.h"

#include <stdlib.h>

#include "spec/sweep.h"
#include "workload/recipe/parse.h"

void spec_variant_names(const struct spec *spec, struct strlist *out)
{
    for (size_t i = 0; i < spec->variants.count; i++)
        strlist_add(out, spec->variants.items[i].goal.name);
}

const char *variant_kernel(const struct variant_spec *variant, uint32_t round)
{
    const struct strlist *images = &variant->images;

    return images->count ? images->items[layout_of_round(round, (uint32_t)images->count)]
                         : variant->goal.kernel;
}

static void variant_release(struct variant_spec *variant)
{
    free(variant->goal.name);
    strmap_release(&variant->goal.set);
    strmap_release(&variant->goal.knobs);
    strmap_release(&variant->goal.expect);
    strmap_release(&variant->goal.extras);
    free(variant->goal.append);
    free(variant->goal.kernel);
    free(variant->goal.origin);
    free(variant->goal.profile_path);
    free(variant->goal.profile);
    kernel_order_release(&variant->order);
    strlist_release(&variant->images);
    free(variant->initrd);
    free(variant->modules);
    free(variant->config);
    strlist_release(&variant->env);
    strlist_release(&variant->checks);
}

static void workload_release(struct workload_spec *workload)
{
    for (size_t i = 0; i < workload->sweeps.count; i++)
        sweep_release(&workload->sweeps.items[i]);
    free(workload->sweeps.items);
    strlist_release(&workload->command);
    free(workload->prepare);
    free(workload->cleanup);
    free(workload->setup);
    free(workload->server);
    free(workload->ready);
    free(workload->teardown);
    free(workload->cpus);
    free(workload->read);
    strlist_release(&workload->metrics);
    free(workload->primary);
    free(workload->former_ops);
    workload_recipe_release(&workload->recipe);
}

void spec_release(struct spec *spec)
{
    strlist_release(&spec->targets);
    free(spec->source);
    free(spec->base_config);
    free(spec->target.cpu_model);
    free(spec->target.pin_vcpus);
    free(spec->target.reset_command);
    free(spec->target.ssh_config);
    free(spec->target.scratch);
    for (size_t i = 0; i < spec->variants.count; i++)
        variant_release(&spec->variants.items[i]);
    free(spec->variants.items);
    for (size_t i = 0; i < spec->workloads.count; i++)
        workload_release(&spec->workloads.items[i]);
    free(spec->workloads.items);
    strmap_release(&spec->former_defaults);
    *spec = (struct spec){0};
}
