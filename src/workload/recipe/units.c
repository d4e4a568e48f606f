#include "workload/recipe/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "workload/output_metrics.h"
#include "workload/placeholders.h"
#include "workload/recipe/params.h"

enum { SMALLER_BY = 10 };

static bool parse_amount(const char *text, double *out)
{
    char *end;

    *out = strtod(text, &end);
    return end != text && !end[strspn(end, " \t\n")] && isfinite(*out) && *out >= 0;
}

bool recipe_fixed_units(const struct workload_recipe *recipe, const struct strmap *params,
                        double *out, struct error *err)
{
    SCOPED(mem_free) char *product = placeholders_in_word(recipe->units, params);
    double factor;

    *out = 1;
    for (char *rest = product; rest;) {
        const char *text = text_trim(strsep(&rest, "*"));

        if (!parse_amount(text, &factor) || factor == 0)
            return error_set(err, ERROR_USAGE,
                             "'units' takes numbers above zero and {parameters}, with * between, "
                             "and not '%s'",
                             text);
        *out *= factor;
    }
    return true;
}

bool recipe_check_units(const struct workload_recipe *recipe, struct error *err)
{
    SCOPED(strmap_release) struct strmap ones = {0};
    double unused;

    for (size_t i = 0; i < recipe->params.count; i++)
        strmap_set(&ones, recipe->params.items[i].name, "1");
    return recipe_fixed_units(recipe, &ones, &unused, err);
}

bool recipe_check_count(const char *regex, struct error *err)
{
    return output_check_regex(regex, err) &&
           (strchr(regex, '(') ||
            error_set(err, ERROR_USAGE, "'count' needs a group around the number, as in (\\d+)"));
}

bool recipe_counted_units(const struct workload_recipe *recipe, const char *output, double *out,
                          struct error *err)
{
    SCOPED(strlist_release) struct strlist groups = {0};
    double amount;

    if (!output_find(recipe->count, output, &groups))
        return error_set(err, ERROR_FAILED, "no line of the output matches the 'count', '%s'",
                         recipe->count);
    *out = 0;
    for (size_t i = 1; i < groups.count; i++) {
        if (!parse_amount(groups.items[i], &amount))
            return error_set(err, ERROR_FAILED, "the 'count' found '%s', which is no plain number",
                             groups.items[i]);
        *out += amount;
    }
    return *out > 0 || error_set(err, ERROR_FAILED, "the trial did no work: %s", groups.items[0]);
}

bool recipe_can_be_smaller(const struct workload_recipe *recipe)
{
    const struct recipe_param *param = recipe_param_find(recipe, recipe->sized_by);

    return param && param->least >= SMALLER_BY &&
           placeholder_is_in_shell_line(recipe->client, param->name) &&
           placeholder_is_in_word(recipe->units, param->name);
}

bool recipe_smaller_params(const struct workload_recipe *recipe, const struct strmap *params,
                           struct strmap *out)
{
    if (recipe->mode != RECIPE_COUNTED || !recipe->sized_by)
        return false;
    strmap_merge(out, params);
    strmap_setf(out, recipe->sized_by, "%lu",
                strtoul(strmap_get(params, recipe->sized_by), NULL, 10) / SMALLER_BY);
    return true;
}
