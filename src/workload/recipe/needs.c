#include "workload/recipe/needs.h"

#include "base/packages.h"
#include "link/files.h"
#include "workload/recipe/recipe.h"

bool recipes_require_programs(const struct workload_spec *workloads, size_t count,
                              struct link *link, struct error *err)
{
    SCOPED(strlist_release) struct strlist lacks = {0}, packages = {0};
    SCOPED(buf_release) struct buf what = {0}, remedy = {0};

    for (size_t w = 0; w < count; w++) {
        const struct workload_recipe *recipe = workloads[w].recipe;

        for (size_t i = 0; recipe && i < recipe->needs.count; i++) {
            const struct strpair *need = &recipe->needs.items[i];
            SCOPED(mem_free) char *path = NULL;

            if (!link_find_program(link, need->key, RECIPE_MORE_PATH, &path, err))
                return false;
            if (path)
                continue;
            strlist_addf(&lacks, "%s (for %s)", need->key, recipe->name);
            strlist_intern(&packages, need->value);
        }
    }
    if (lacks.count == 0)
        return true;
    strlist_join(&what, &lacks, ", ");
    strlist_quote(&remedy, &packages);
    SCOPED(mem_free) char *system = link_os_release(link);
    SCOPED(mem_free) char *command = packages_command(system, buf_str(&remedy));

    return error_set(err, ERROR_FAILED, "the target lacks %s\nThere, as root, run: %s",
                     buf_str(&what), command);
}
