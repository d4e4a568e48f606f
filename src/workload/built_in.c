#include "workload/built_in.h"

#include "base/text.h"
#include "workload/command.h"

extern const struct workload_ops workload_oltp;
extern const struct workload_ops workload_lio;
extern const struct workload_ops workload_kbuild;

const struct workload_ops *const built_in_workloads[] = {
    &workload_command, &workload_probes, &workload_oltp, &workload_lio, &workload_kbuild, NULL,
};

bool workload_is_built_in(const char *name)
{
    const struct workload_ops *const *ops = built_in_workloads;

    while (*ops && !text_equal(name, (*ops)->name))
        ops++;
    return *ops != NULL;
}
