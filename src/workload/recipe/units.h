/* How many units of work one trial of a recipe does. */
#pragma once

#include "workload/recipe/recipe.h"

/* Of its 'units' and its 'count', as they are written. ERROR_USAGE. */
bool recipe_check_units(const struct workload_recipe *recipe, struct error *err);
bool recipe_check_count(const char *regex, struct error *err);

/* The product that its 'units' stand for. ERROR_USAGE. */
bool recipe_fixed_units(const struct workload_recipe *recipe, const struct strmap *params,
                        double *out, struct error *err);
/* The sum of the groups in the last match of its 'count'. ERROR_FAILED. */
bool recipe_counted_units(const struct workload_recipe *recipe, const char *output, double *out,
                          struct error *err);

bool recipe_can_be_smaller(const struct workload_recipe *recipe);
/* Where instructions are counted and there is a `sized-by`: `params` for a tenth of the work. */
bool recipe_smaller_params(const struct workload_recipe *recipe, const struct strmap *params,
                           struct strmap *out);
