#include "workload/hooks.h"

#include "base/text.h"

static bool check_own_metrics(const struct workload_spec *spec, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(buf_release) struct buf shown = {0};

    if (spec->read || spec->metrics.count > 0)
        return error_set(err, ERROR_USAGE, "%s is for a command; workload %s has its own metrics",
                         spec->read ? "--read" : "--metric", spec->ops->name);
    strlist_split(&names, spec->ops->costs, " ");
    if (!spec->primary || strlist_find(&names, spec->primary, NULL))
        return true;
    strlist_join(&shown, &names, ", ");
    return error_set(err, ERROR_USAGE, "--primary: '%s' is not one of %s's costs: %s",
                     spec->primary, spec->ops->name, buf_str(&shown));
}

bool workload_parse(const struct workload_spec *spec, struct workload_case *a_case,
                    struct error *err)
{
    if (spec->ops->parsed_size)
        a_case->parsed = mem_new(1, spec->ops->parsed_size);
    return (!spec->ops->costs || check_own_metrics(spec, err)) &&
           spec->ops->parse(spec, a_case, err);
}

bool workload_may_give(const struct workload_spec *spec, const char *metric)
{
    SCOPED(strlist_release) struct strlist names = {0};

    if (!text_starts(metric, "latency_p"))
        return true;
    strlist_split(&names, spec->ops->costs ? spec->ops->costs : "", " ");
    for (size_t i = 0; i < spec->metrics.count; i++)
        strlist_split(&names, spec->metrics.items[i], ":");
    return strlist_find(&names, metric, NULL) ||
           (spec->read && (!spec->recipe || text_starts(spec->read, "sysbench")));
}

static bool choose_primary(struct readings *readings, const char *name, struct error *err)
{
    SCOPED(buf_release) struct buf names = {0};

    for (size_t i = 0; i < readings->count; i++) {
        struct reading *reading = &readings->items[i];

        if (!text_starts(reading->metric.name, METRIC_BUCKET))
            buf_printf(&names, "%s%s", i ? ", " : "", reading->metric.name);
        if (!text_equal(reading->metric.name, name))
            continue;
        if (!(reading->value > 0))
            return error_set(err, ERROR_FAILED,
                             "the primary metric %s is %g, and a cost needs it above zero; choose "
                             "another with --primary",
                             name, reading->value);
        reading->metric.can_be_zero = false;
        return readings_set_primary(readings, name);
    }
    return error_set(err, ERROR_USAGE, "--primary: there is no metric '%s', only %s", name,
                     buf_str(&names));
}

bool workload_choose_primary(const struct workload_spec *spec, struct readings *readings,
                             struct error *err)
{
    const struct reading *usual = readings_primary(readings);
    const char *name = spec->primary ? spec->primary : usual ? usual->metric.name : NULL;

    return !name || choose_primary(readings, name, err);
}

bool workload_read(struct workload_visit *visit, const struct workload_case *a_case,
                   const struct trial *trial, const struct job_result *result,
                   struct trial_outcome *out, struct error *err)
{
    const struct workload_spec *spec = visit->fixture->spec;

    /* A trial beside turns is too brief for a CPU time that is split by the tick. */
    return spec->ops->read(visit, a_case, trial, result, out, err) &&
           (visit->purpose == PURPOSE_BESIDE_TURNS ||
            workload_choose_primary(spec, &out->readings, err));
}
