/* Whether the variants take turns within a trial, and the checks that keep that honest. */
#pragma once

#include "rounds/visit.h"

bool slicing_applies(const struct host *host, const struct fixture *fixture, size_t case_index);

/* Runs one trial of all the visits in slices, and sets *done. Where slices do not apply, or prove
 * unsafe for the case, it leaves *done alone, with a warning if they were wanted. */
bool slicing_run(struct visit *visits, size_t count, size_t case_index, uint32_t number, bool *done,
                 struct error *err);
