/* From a recipe, shipped or the user's own, to the specification of a workload. ERROR_USAGE. */
#pragma once

#include "workload/recipe/recipe.h"

/* Whether a --workload names a file. */
bool recipe_is_path(const char *name);
bool recipe_open(const char *path, struct workload_recipe **out, struct error *err);
/* Once the user's options are in `spec`, whose `ops` are a recipe's: reads that in the mode that
 * they ask for, and fills in the rest. */
bool recipe_adopt(struct workload_spec *spec, bool counts_instructions, struct error *err);
