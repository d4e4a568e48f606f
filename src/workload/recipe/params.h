/* A recipe's parameters. All fail with ERROR_USAGE. */
#pragma once

#include "reader/yaml_file.h"
#include "workload/recipe/recipe.h"

/* A parameter that is there already keeps what the mapping does not say of it. */
bool recipe_params_read(struct yaml_file *file, const yaml_node_t *node,
                        struct workload_recipe *recipe, struct error *err);
/* Given the recipe in every mode: refuses a parameter that none uses, and fills in the param_defs
 * of `mode`. */
bool recipe_params_settle(struct workload_recipe *const *modes, enum recipe_mode mode,
                          struct error *err);
/* Borrowed, or NULL. */
const struct recipe_param *recipe_param_find(const struct workload_recipe *recipe,
                                             const char *name);
bool recipe_param_is_used(const struct workload_recipe *recipe, const char *name);
bool recipe_param_check(const struct recipe_param *param, const char *value, struct error *err);
void recipe_params_release(struct workload_recipe *recipe);
