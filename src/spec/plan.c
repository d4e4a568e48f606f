#include "spec/plan.h"

#include <stdlib.h>

#include "analysis/estimate.h"
#include "base/text.h"
#include "workload/hooks.h"
#include "workload/steps.h"

/* One parameter of a workload, and its values. */
struct axis {
    const char *name;
    enum param_scope scope;
    bool is_shown;
    struct strlist values;
    size_t at;
};

struct axes {
    VEC_FIELDS(struct axis);
};

static void axes_release(struct axes *axes)
{
    for (size_t i = 0; i < axes->count; i++)
        strlist_release(&axes->items[i].values);
    free(axes->items);
}

static void list_axes(const struct workload_spec *workload, struct axes *out)
{
    const struct workload_ops *ops = workload->ops;

    for (size_t i = 0; i < ops->param_count; i++) {
        struct axis *axis = VEC_ADD(out);

        *axis = (struct axis){.name = ops->params[i].name, .scope = ops->params[i].scope};
        if (ops->params[i].fallback)
            strlist_split(&axis->values, ops->params[i].fallback, ",");
        axis->is_shown = axis->values.count > 1;
    }
    for (size_t i = 0; i < workload->sweeps.count; i++) {
        const struct sweep *sweep = &workload->sweeps.items[i];
        size_t at = 0;

        while (at < out->count && !text_equal(out->items[at].name, sweep->name))
            at++;

        struct axis *axis = at < out->count ? &out->items[at] : VEC_ADD(out);
        axis->name = sweep->name;
        axis->is_shown = true;
        if (axis->scope == SCOPE_TRIAL && steps_mention_per_visit(workload, sweep->name))
            axis->scope = SCOPE_SERVER;
        strlist_release(&axis->values);
        strlist_extend(&axis->values, &sweep->values);
    }
}

static double count_cases(const struct workload_spec *workload)
{
    SCOPED(axes_release) struct axes axes = {0};
    double cases = 1;

    list_axes(workload, &axes);
    for (size_t i = 0; i < axes.count && cases < 1e15; i++)
        cases *= axes.items[i].values.count ? (double)axes.items[i].values.count : 1;
    return cases;
}

size_t plan_visits(const struct spec *spec)
{
    size_t rounds = spec->rounds ? spec->rounds : ESTIMATE_LEAST_ROUNDS;

    if (spec->most_rounds && spec->most_rounds < rounds)
        rounds = spec->most_rounds;
    return 2 * spec->variants.count * rounds;
}

static bool check_size(const struct spec *spec, struct error *err)
{
    double cases = 0;

    for (size_t i = 0; i < spec->workloads.count; i++)
        cases += count_cases(&spec->workloads.items[i]);
    if (cases > PLAN_MOST_CASES) {
        error_record(err, ERROR_USAGE, "the plan has %.15g cases, and the limit is %d", cases,
                     PLAN_MOST_CASES);
        return error_hint(err, "Sweep fewer values, or split the experiment.");
    }

    const double trials = cases * (double)(plan_visits(spec) * spec->targets.count) *
                          (spec->trials ? spec->trials : 1);
    if (trials <= PLAN_MOST_TRIALS)
        return true;
    error_record(err, ERROR_USAGE, "the plan has %.15g trials, and the limit is %d", trials,
                 PLAN_MOST_TRIALS);
    return error_hint(err, "Ask for fewer rounds, trials or cases.");
}

/* Like an odometer, with what is cheapest to change turning fastest. Gives the dearest scope that
 * changed, or false after the last case. */
static bool advance(struct axes *axes, enum param_scope *changed)
{
    for (*changed = SCOPE_TRIAL; *changed <= SCOPE_DATA; (*changed)++) {
        for (size_t i = axes->count; i-- > 0;) {
            struct axis *axis = &axes->items[i];

            if (axis->scope != *changed)
                continue;
            if (++axis->at < axis->values.count)
                return true;
            axis->at = 0;
        }
    }
    return false;
}

static void add_cases(const struct workload_spec *workload, struct plan *plan)
{
    SCOPED(axes_release) struct axes axes = {0};
    enum param_scope changed = SCOPE_DATA;

    list_axes(workload, &axes);
    do {
        if (changed != SCOPE_TRIAL)
            *VEC_ADD(&plan->fixtures) = (struct fixture_plan){workload, plan->cases.count, 0};
        plan->fixtures.items[plan->fixtures.count - 1].count++;

        struct workload_case *added = VEC_ADD(&plan->cases);
        for (size_t i = 0; i < axes.count; i++) {
            const struct axis *axis = &axes.items[i];

            if (axis->values.count == 0)
                continue;
            strmap_set(&added->params, axis->name, axis->values.items[axis->at]);
            if (axis->is_shown)
                strmap_set(&added->shown, axis->name, axis->values.items[axis->at]);
        }
    } while (advance(&axes, &changed));
}

char *plan_title(const struct workload_spec *workload)
{
    const struct strlist *words = &workload->command;
    struct buf title = {0};

    if (workload->recipe)
        return text_copy("");
    if (words->count == 3 && text_equal(words->items[0], "/bin/sh") &&
        text_equal(words->items[1], "-c")) {
        SCOPED(mem_free) char *line = text_copy(words->items[2]);

        return text_copy(text_trim(line));
    }
    strlist_quote(&title, words);
    return buf_take(&title);
}

void plan_describe_case(struct buf *out, const struct workload_spec *workload,
                        const struct workload_case *a_case)
{
    SCOPED(mem_free) char *title = plan_title(workload);

    buf_puts(out, *title ? title : workload->ops->name);
    for (size_t i = 0; i < a_case->shown.count; i++)
        buf_printf(out, "%s%s=%s", i == 0 && *title ? ", " : " ", a_case->shown.items[i].key,
                   a_case->shown.items[i].value);
}

static bool have_one_name(const struct workload_spec *a, const struct workload_spec *b)
{
    SCOPED(mem_free) char *a_title = plan_title(a);
    SCOPED(mem_free) char *b_title = plan_title(b);

    return a != b && text_equal(a->ops->name, b->ops->name) && text_equal(a_title, b_title);
}

/* Two cases with one name could not be told apart in a report. */
static bool check_distinct(const struct plan *plan, const struct fixture_plan *fixture,
                           const struct fixture_plan *earlier, struct error *err)
{
    SCOPED(buf_release) struct buf name = {0};

    if (!have_one_name(fixture->workload, earlier->workload))
        return true;
    for (size_t i = 0; i < fixture->count * earlier->count; i++) {
        const struct workload_case *a = &plan->cases.items[fixture->first + i / earlier->count];
        const struct workload_case *b = &plan->cases.items[earlier->first + i % earlier->count];

        if (!strmap_equal(&a->params, &b->params))
            continue;
        plan_describe_case(&name, fixture->workload, a);
        error_record(err, ERROR_USAGE, "the case '%s' is in the plan twice", buf_str(&name));
        return error_hint(err, "Drop one, or tell them apart by a parameter.");
    }
    return true;
}

static bool parse_fixture(struct plan *plan, size_t index, struct error *err)
{
    const struct fixture_plan *fixture = &plan->fixtures.items[index];

    for (size_t i = 0; i < fixture->count; i++) {
        if (!workload_parse(fixture->workload, &plan->cases.items[fixture->first + i], err))
            return false;
    }
    for (size_t i = 0; i < index; i++) {
        if (!check_distinct(plan, fixture, &plan->fixtures.items[i], err))
            return false;
    }
    return true;
}

bool plan_build(const struct spec *spec, struct plan *out, struct error *err)
{
    if (!check_size(spec, err))
        return false;
    for (size_t i = 0; i < spec->workloads.count; i++)
        add_cases(&spec->workloads.items[i], out);
    for (size_t i = 0; i < out->fixtures.count; i++) {
        if (!parse_fixture(out, i, err)) {
            plan_release(out);
            return false;
        }
    }
    return true;
}

void plan_release(struct plan *plan)
{
    for (size_t i = 0; i < plan->cases.count; i++) {
        strmap_release(&plan->cases.items[i].params);
        strmap_release(&plan->cases.items[i].shown);
        free(plan->cases.items[i].parsed);
    }
    free(plan->cases.items);
    free(plan->fixtures.items);
    *plan = (struct plan){0};
}
