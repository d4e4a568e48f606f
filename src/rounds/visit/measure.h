/* One case, for the visits that are open: warm up, run the timed trials, count. */
#pragma once

#include "rounds/visit/visit.h"

bool measure_case(struct visit *visits, size_t count, size_t case_index, struct error *err);
/* Short trials are repeated, so that entering and storing a visit is a small part of its time. */
uint32_t measure_trials_fitting(double trial_s, bool boots);
