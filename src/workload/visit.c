#include "workload/visit.h"

#include <string.h>

#include "base/text.h"
#include "link/jobs.h"
#include "protocol/job_wire.h"

void workload_apply_variant(const struct workload_visit *visit, struct job *job)
{
    memcpy(job->switches, visit->switches, sizeof job->switches);
    text_assign(&job->filter, visit->filter);
    if (visit->env)
        strlist_extend(&job->env, visit->env);
}

bool workload_start_service(struct workload_visit *visit, struct job *job, const char **name,
                            struct error *err)
{
    strlist_addf(&visit->services, "%s#%zu", visit->dir, visit->services.count);
    *name = visit->services.items[visit->services.count - 1];
    workload_apply_variant(visit, job);
    if (job->filter) {
        job_release(&visit->last_service);
        wire_copy_job(job, &visit->last_service);
    }
    return link_spawn(visit->fixture->link, *name, job, err);
}

void workload_read_usage(const struct job_result *result, struct readings *out)
{
    const struct job_usage *usage = &result->usage;
    const struct reading readings[] = {
        {{.name = "wall", .unit = "s", .primary = true}, result->wall_s},
        {{.name = "user", .unit = "s", .can_be_zero = true}, usage->user_s},
        {{.name = "sys", .unit = "s", .can_be_zero = true}, usage->sys_s},
        {{.name = "max_rss", .unit = "B", .can_be_zero = true}, (double)usage->max_rss_bytes},
        {{.name = "context_switches", .unit = "", .can_be_zero = true},
         (double)(usage->voluntary_switches + usage->involuntary_switches)},
        {{.name = "page_faults", .unit = "", .can_be_zero = true},
         (double)(usage->minor_faults + usage->major_faults)},
    };

    for (size_t i = 0; i < COUNT_OF(readings); i++)
        readings_add(out, &readings[i].metric, readings[i].value);
}
