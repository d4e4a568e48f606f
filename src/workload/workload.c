#include "workload/workload.h"

#include "base/text.h"
#include "base/unknown.h"

extern const struct workload_ops workload_command;
extern const struct workload_ops workload_served_command;
extern const struct workload_ops workload_probes;
extern const struct workload_ops workload_oltp;
extern const struct workload_ops workload_lio;
extern const struct workload_ops workload_kbuild;

static const struct workload_ops *const workloads[] = {
    &workload_command, &workload_probes, &workload_oltp, &workload_lio, &workload_kbuild,
};

const struct workload_ops *const *workload_all(size_t *count)
{
    *count = COUNT_OF(workloads);
    return workloads;
}

bool workload_find(const char *name, const struct workload_ops **out, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};

    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        strlist_add(&names, workloads[i]->name);
        if (text_equal(name, names.items[i])) {
            *out = workloads[i];
            return true;
        }
    }
    error_record_unknown(err, "workload", "", name, &names);
    return error_hint(err, "'ktoll list workloads' describes them.");
}

const struct workload_ops *workload_default(void)
{
    return &workload_probes;
}

const struct workload_ops *workload_for_commands(void)
{
    return &workload_command;
}

const struct workload_ops *workload_for_clients(void)
{
    return &workload_served_command;
}

void workloads_annotate(struct dataset *data)
{
    for (size_t i = 0; i < data->cases.count; i++) {
        struct data_case *a_case = &data->cases.items[i];
        const struct workload_ops *ops;
        struct error imported;

        if (workload_find(a_case->workload, &ops, &imported)) {
            a_case->unit_of_work = a_case->has_units ? "unit" : ops->unit_of_work;
            a_case->is_probe = ops->is_probe_set;
        }
    }
}
