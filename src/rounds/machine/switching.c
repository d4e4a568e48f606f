#include "rounds/machine/switching.h"

#include <stdlib.h>

static void add_needs(const struct variant_spec *variant, const struct recipe *recipe,
                      struct switching *out)
{
    out->boots |= recipe->append || recipe->dropped.count || variant->goal.append ||
                  variant->goal.kernel || variant->initrd || variant->modules;
    for (size_t i = 0; i < recipe->knob_paths.count; i++)
        strlist_intern(&out->knob_paths, recipe->knob_paths.items[i]);
    for (size_t i = 0; i < PROCESS_SWITCH_COUNT; i++)
        out->switches_processes |= recipe->switches[i] != SWITCH_INHERIT;
    out->has_cookies |= recipe->switches[SWITCH_CORE_SCHED] == SWITCH_ON;
    out->changes_processes |= variant->env.count > 0 || out->switches_processes;
}

bool switching_choose(const struct spec *spec, const struct snapshot *found,
                      struct switches_offered offered, struct switching *out, struct notes *notes,
                      struct error *err)
{
    const size_t count = spec->variants.count;
    SCOPED(mem_free) const struct variant_goal **goals = mem_new(count, sizeof *goals);

    *out = (struct switching){count, mem_new(count, sizeof *out->recipes),
                              .boots = offered.always_boots};
    for (size_t i = 0; i < count; i++)
        goals[i] = &spec->variants.items[i].goal;
    out->is_resolved =
        recipes_resolve(found, goals, count, spec->via, offered.via, out->recipes, notes, err);
    for (size_t i = 0; i < count; i++)
        add_needs(&spec->variants.items[i], &out->recipes[i], out);
    out->can_coexist = !out->boots && out->knob_paths.count == 0 && !out->has_cookies && count > 1;
    return out->is_resolved &&
           (!out->boots || (offered.via & VIA_BOOT) ||
            error_set(err, ERROR_STATE,
                      "these variants need a boot each: use --target qemu, --boot manual, or "
                      "--target ssh://HOST with --allow-reboot"));
}

void switching_release(struct switching *switching)
{
    for (size_t i = 0; i < switching->count; i++)
        recipe_release(&switching->recipes[i]);
    free(switching->recipes);
    strlist_release(&switching->knob_paths);
    *switching = (struct switching){0};
}
