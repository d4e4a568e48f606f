/* Which cases belong together, and what a variant costs over all of them. */
#pragma once

#include "analysis/analysis.h"

/* Fills in analysis->case_sets, but for their outcomes. */
void case_sets_form(struct analysis *analysis);
/* Adds the outcomes. */
void case_sets_sum_up(struct analysis *analysis);
/* The geometric mean of a host's case sets, each weighing the same, without the probes. It is one
 * of `family`, unless it is a lone sweep's own. There is none of one case, or of sizes and times.
 */
struct overall overall_of_host(const struct analysis *analysis, uint32_t host, uint32_t variant,
                               size_t family);
/* Probes are a selection of worst cases, so a mean over them stands for nothing. */
bool group_is_probes(const struct analysis *analysis, const struct case_set *set);
/* Whether a parameter says how many workers run at once. */
bool param_is_concurrency(const char *name);
