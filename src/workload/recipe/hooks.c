#include "workload/recipe/hooks.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "link/jobs.h"
#include "reader/reader.h"
#include "workload/command.h"
#include "workload/latency.h"
#include "workload/output_metrics.h"
#include "workload/placeholders.h"
#include "workload/recipe/params.h"
#include "workload/recipe/units.h"
#include "workload/steps.h"

static const struct workload_recipe *recipe_of(const struct workload_visit *visit)
{
    return visit->fixture->spec->recipe;
}

static const struct workload_ops *base_of(const struct workload_recipe *recipe)
{
    return recipe->server ? &workload_served_command : &workload_command;
}

static bool check_value(const struct workload_recipe *recipe, const struct recipe_param *param,
                        const char *value, struct error *err)
{
    static const char *const circumstances[RECIPE_MODE_COUNT] = {
        "without a rate, on a real clock", "under --accel icount", "with a rate"};
    const bool is_used = recipe_param_is_used(recipe, param->name);

    if (value && !is_used)
        return error_set(err, ERROR_USAGE, "%s's parameter '%s' would change nothing %s",
                         recipe->name, param->name, circumstances[recipe->mode]);
    if (!value && is_used)
        return error_set(err, ERROR_USAGE, "%s needs --param %s=VALUE", recipe->name, param->name);
    return !value || recipe_param_check(param, value, err);
}

static bool parse(const struct workload_spec *spec, const struct workload_case *a_case,
                  struct error *err)
{
    const struct workload_recipe *recipe = spec->recipe;
    double units;

    for (size_t i = 0; i < recipe->params.count; i++) {
        const struct recipe_param *param = &recipe->params.items[i];

        if (!check_value(recipe, param, strmap_get(&a_case->params, param->name), err))
            return false;
    }
    return !recipe->units || recipe_fixed_units(recipe, &a_case->params, &units, err);
}

/* In turns only ktoll's own clock is right. */
static const char *why_not_turns(const struct workload_fixture *fixture,
                                 const struct workload_case *a_case, bool own_clock)
{
    const struct workload_spec *spec = fixture->spec;

    (void)a_case;
    if (spec->recipe->mode == RECIPE_AT_RATE)
        return LATENCY_NEEDS_WHOLE_RUNS;
    if (own_clock || spec->times_itself || !spec->primary ||
        text_equal(spec->primary, spec->recipe->throughput) || text_equal(spec->primary, "wall") ||
        text_starts(spec->primary, "server_") || !spec->recipe->throughput)
        return NULL;
    return "its primary metric is one that a frozen client cannot time";
}

static bool start(struct workload_visit *visit, struct error *err)
{
    const struct workload_recipe *recipe = recipe_of(visit);

    if (visit->state)
        return true;
    return (!recipe->server || command_choose_port(visit, err)) &&
           steps_run_own(visit, NULL, "setup", recipe->setup, err) &&
           (recipe->server ? base_of(recipe)->start : base_of(recipe)->open)(visit, err);
}

static bool open_visit(struct workload_visit *visit, struct error *err)
{
    const struct workload_recipe *recipe = recipe_of(visit);

    return start(visit, err) &&
           (!recipe->server || (base_of(recipe)->open(visit, err) &&
                                steps_run_own(visit, NULL, "load", recipe->load, err)));
}

static bool describe(struct workload_visit *visit, const struct workload_case *a_case,
                     struct trial *out, struct error *err)
{
    const struct workload_recipe *recipe = recipe_of(visit);
    SCOPED(strmap_release) struct strmap smaller = {0}, values = {0};

    if (recipe_smaller_params(recipe, &a_case->params, &smaller)) {
        steps_placeholders(visit, &(struct workload_case){.params = smaller}, &values);
        placeholders_in_command(&visit->fixture->spec->command, &values, &out->smaller_argv);
    }
    if (!steps_run_own(visit, a_case, "prepare", recipe->prepare, err) ||
        !base_of(recipe)->describe(visit, a_case, out, err))
        return false;
    out->is_client &= !recipe->switches_client;
    out->job.output_is_read |= recipe->count || recipe->fails_if;
    return true;
}

static bool count_requests(const struct buf *output, double *requests, struct error *err)
{
    SCOPED(readings_release) struct readings unused = {0};
    SCOPED(histogram_release) struct histogram histogram = {0};
    struct run_totals totals;

    if (!reader_read_run("sysbench", buf_str(output), output->size, &unused, &totals, err))
        return false;
    latency_parse_sysbench(buf_str(output), &histogram);
    if (histogram.count == 0 || totals.fixed_rate == 0)
        return error_set(err, ERROR_FAILED,
                         "sysbench served no request, or lacks --rate or --histogram");
    *requests = totals.transactions;
    return true;
}

/* Those of a smaller run come off, as its counts do. */
static bool find_fixed_units(const struct workload_visit *visit, const struct workload_case *a_case,
                             double *units, struct error *err)
{
    const struct workload_recipe *recipe = recipe_of(visit);
    SCOPED(strmap_release) struct strmap smaller = {0};
    double smaller_units = 0;

    if (!recipe_fixed_units(recipe, &a_case->params, units, err) ||
        (visit->purpose != PURPOSE_COUNTED &&
         recipe_smaller_params(recipe, &a_case->params, &smaller) &&
         !recipe_fixed_units(recipe, &smaller, &smaller_units, err)))
        return false;
    *units -= smaller_units;
    return true;
}

static bool find_units(const struct workload_visit *visit, const struct workload_case *a_case,
                       const struct trial *trial, double *units, struct error *err)
{
    const struct workload_recipe *recipe = recipe_of(visit);
    SCOPED(buf_release) struct buf output = {0};
    SCOPED(strlist_release) struct strlist found = {0};

    if ((recipe->count || recipe->fails_if || recipe->mode == RECIPE_AT_RATE) &&
        !command_fetch_text(visit->fixture->link, trial->job.output, &output, err))
        return false;
    if (recipe->fails_if && output_find(recipe->fails_if, buf_str(&output), &found))
        return error_set(err, ERROR_FAILED, "the client reports a failure: %s", found.items[0]);
    if (recipe->mode == RECIPE_AT_RATE)
        return count_requests(&output, units, err);
    if (recipe->count)
        return recipe_counted_units(recipe, buf_str(&output), units, err);
    return !recipe->units || find_fixed_units(visit, a_case, units, err);
}

static bool names_metric(const struct workload_recipe *recipe, const char *name)
{
    SCOPED(mem_free) char *start = text_format("%s:", name);

    for (size_t i = 0; i < recipe->metrics.count; i++) {
        if (text_starts(recipe->metrics.items[i], start))
            return true;
    }
    return false;
}

/* A reader's percentiles of single trials could only be averaged. */
static void drop_bare_percentiles(const struct workload_recipe *recipe, struct readings *readings)
{
    for (size_t i = 0; i < readings->count; i++) {
        if (text_starts(readings->items[i].metric.name, METRIC_BUCKET))
            return;
    }
    for (size_t i = 0; i < COUNT_OF(percentiles); i++) {
        if (!names_metric(recipe, percentiles[i].metric))
            readings_remove(readings, percentiles[i].metric);
    }
}

static bool read_trial(struct workload_visit *visit, const struct workload_case *a_case,
                       const struct trial *trial, const struct job_result *result,
                       struct trial_outcome *out, struct error *err)
{
    const struct workload_recipe *recipe = recipe_of(visit);
    const struct metric throughput = {recipe->throughput, "1/s", BETTER_HIGHER};

    if (!find_units(visit, a_case, trial, &out->units, err))
        return link_add_log_tail(visit->fixture->link, trial->job.output, err);
    /* The client's own figure of that name takes its place, where that can be read. */
    if (recipe->throughput)
        readings_add(&out->readings, &throughput, out->units / result->wall_s);
    if (!base_of(recipe)->read(visit, a_case, trial, result, out, err))
        return false;
    drop_bare_percentiles(recipe, &out->readings);
    if (recipe->throughput)
        readings_set_primary(&out->readings, recipe->throughput);
    return true;
}

void recipe_fill_in_ops(struct workload_recipe *recipe)
{
    struct workload_ops *ops = &recipe->ops;

    *ops = *base_of(recipe);
    ops->name = recipe->name;
    ops->summary = recipe->summary ? recipe->summary : "";
    ops->unit_of_work = recipe->unit                     ? recipe->unit
                        : recipe->units || recipe->count ? "unit"
                                                         : "run";
    ops->params = recipe->param_defs;
    ops->param_count = recipe->params.count;
    ops->budget_s = recipe->budget_s;
    ops->warmup = recipe->warmup;
    ops->recipe = recipe;
    ops->parse = parse;
    ops->why_not_turns = why_not_turns;
    ops->start = start;
    ops->open = open_visit;
    ops->describe = describe;
    ops->read = read_trial;
}
