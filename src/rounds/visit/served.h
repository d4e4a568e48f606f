/* Turns for a server and its client, which are frozen and thawed together. */
#pragma once

#include "rounds/visit/visit.h"

/* Records trial `number` of each visit: its rates from turns, and its other metrics from a brief
 * whole trial. Or it rules turns out for the case, and takes its trials back from these visits. */
bool served_run(struct visit *visits, size_t count, size_t case_index, uint32_t number,
                struct error *err);
