/* One case, for the visits that are open: warm up, run the timed trials, count. */
#pragma once

#include "rounds/visit/visit.h"

bool measure_case(struct visit *visits, size_t count, size_t case_index, struct error *err);
