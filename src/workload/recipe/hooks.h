/* Running a recipe: a command's hooks, and what a recipe adds to them. */
#pragma once

#include "workload/recipe/recipe.h"

/* Once its keys have been read. */
void recipe_fill_in_ops(struct workload_recipe *recipe);
