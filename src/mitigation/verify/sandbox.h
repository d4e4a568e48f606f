/* The sandboxes in a measured thread. */
#pragma once

#include "mitigation/switch/recipe.h"

/* Of the filter that the recipe adds for `which`, by the thread's count of filters. One that ktoll
 * inherited, or added for the other switch, proves nothing about it. */
enum state added_filter(const struct recipe *recipe, enum process_switch which,
                        const struct snapshot *seen, const char *task_state);

/* As recipe_verify_task, for one row for which switch_is_sandbox holds. */
bool sandbox_verify(const struct recipe *recipe, const struct finding *finding,
                    const struct snapshot *seen, const char *task_state, struct proofs *proofs,
                    struct error *err);
