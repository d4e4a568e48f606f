/* Turns for guests, which are paused and let go on as a whole. */
#pragma once

#include "rounds/visit/visit.h"

/* Records trial `number` of each visit, or rules turns out for the case and records nothing. */
bool paused_run(struct visit *visits, size_t count, size_t case_index, uint32_t number,
                struct error *err);
