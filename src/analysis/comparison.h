/* One metric of one case: a variant against the baseline. */
#pragma once

#include "analysis/trial_set.h"
#include "analysis/verdict.h"

/* Borrows its trial sets. */
struct comparison {
    const struct trial_set *baseline, *variant;
    bool primary; /* its interval holds jointly with the other primary ones */
    bool paired;
    size_t rounds;    /* unpaired: of the side that has fewer */
    size_t unmatched; /* rounds left out, because only one side has them */
    /* Where judgement.cost is not defined, the verdict follows from the difference. */
    struct judgement judgement;
    struct estimate difference; /* in the metric's own unit; holds by itself */
    struct summary change_pct;
    bool means_mislead; /* the quotient of two mean rates lies well away from the cost */
};

/* Takes `rounds` and `resolution_pct` from the trial sets, and the rest from `criteria`, whose
 * family and limit apply only to a primary one. */
struct comparison comparison_make(const struct dataset *data, const struct trial_set *baseline,
                                  const struct trial_set *variant, bool primary,
                                  struct criteria criteria);
