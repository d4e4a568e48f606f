/* From a recipe's text to a workload. */
#pragma once

#include "workload/recipe/recipe.h"

/* Checks every mode. `path` is for messages and the default name. ERROR_USAGE, with the line. */
bool workload_recipe_parse(const char *path, const struct buf *text, enum recipe_mode mode,
                           struct workload_recipe **out, struct error *err);
/* Sets *recipe to NULL; it may be already. */
void workload_recipe_release(struct workload_recipe **recipe);
