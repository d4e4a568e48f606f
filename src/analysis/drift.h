/* Whether a case got steadily slower or faster while it was measured. */
#pragma once

#include "analysis/analysis.h"

/* True if a straight line through its rounds rises or falls by more than chance explains, and by
 * enough to matter. *change_pct is from the line's start to its end, in time per unit of work. */
bool drift_find(const struct analysis *analysis, uint32_t case_index, double *change_pct);
