#include "workload/workloads.h"

#include <pthread.h>

#include "base/text.h"
#include "base/unknown.h"
#include "workload/built_in.h"
#include "workload/recipe/parse.h"

/* From share/workloads: a file's name, its text, and so on up to a NULL. */
extern const char *const shipped_recipes[];

static VEC(const struct workload_ops *) known;

static void list_known(void)
{
    for (const struct workload_ops *const *ops = built_in_workloads; *ops; ops++)
        *VEC_ADD(&known) = *ops;
    for (const char *const *file = shipped_recipes; *file; file += 2) {
        SCOPED(buf_release) struct buf text = {0};
        struct workload_recipe *recipe;
        struct error err;

        buf_puts(&text, file[1]);
        /* A test opens each as a file, and shows its error. */
        if (workload_recipe_parse(file[0], &text, RECIPE_PLAIN, &recipe, &err))
            *VEC_ADD(&known) = &recipe->ops;
    }
}

const struct workload_ops *const *workload_all(size_t *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, list_known);
    *count = known.count;
    return known.items;
}

bool workload_find(const char *name, const struct workload_ops **out, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};
    size_t count;
    const struct workload_ops *const *workloads = workload_all(&count);

    for (size_t i = 0; i < count; i++) {
        strlist_add(&names, workloads[i]->name);
        if (text_equal(name, names.items[i])) {
            *out = workloads[i];
            return true;
        }
    }
    error_record_unknown(err, "workload", "", name, &names);
    return error_hint(err, "'ktoll list workloads' describes them. A recipe's file ends in .yaml.");
}

const struct workload_ops *workload_default(void)
{
    return &workload_probes;
}

void workloads_annotate(struct dataset *data)
{
    for (size_t i = 0; i < data->cases.count; i++) {
        struct data_case *a_case = &data->cases.items[i];
        const struct workload_ops *ops;
        struct error unused;
        const bool is_known = workload_is_built_in(a_case->workload) &&
                              workload_find(a_case->workload, &ops, &unused);

        a_case->unit_of_work = a_case->own_unit || !is_known ? a_case->own_unit : ops->unit_of_work;
        a_case->is_probe = is_known && ops->is_probe_set;
    }
}
