/* The charts of the HTML report. Each prints nothing where it has nothing to show. */
#pragma once

#include "report/model.h"
#include "report/numbers.h"
#include "report/page.h"

/* Every primary cost, on one axis. */
void figure_costs(struct page *page);
/* One case's shares, as bars. */
void figure_shares(struct page *page, const struct case_shares *one);
/* The change in each function, as bars. */
void figure_profile(struct page *page, const struct profile *profile, size_t functions,
                    const struct scale *scale, const char *measure);
/* The change in user and system time. */
void figure_split(struct page *page, const struct case_set *set);
/* Each variant's mean along a numeric parameter, such as threads. */
void figure_sweeps(struct page *page);
/* The primary metric's trials, in the order in which they ran. */
void figure_samples(struct page *page);
