/* A trial in which the variants' commands take turns, and the checks that keep that honest. */
#pragma once

#include "rounds/visit/visit.h"

/* Records one trial of all the visits, or rules turns out for the case and records none. */
bool slicing_run(struct visit *visits, size_t count, size_t case_index, uint32_t number,
                 struct error *err);
