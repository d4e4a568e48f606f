/* The process switches for which switch_is_sandbox holds, as process.c plans them. */
#pragma once

#include "mitigation/switch/switches.h"

bool sandbox_reaches(const struct planning *planning, const struct finding *finding, bool on,
                     struct error *err);
bool sandbox_apply(const struct planning *planning, const struct mitigation *row, bool on,
                   struct recipe *recipe, struct error *err);
