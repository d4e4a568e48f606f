/* The parts of boot_switches. */
#pragma once

#include "mitigation/switch/switches.h"

bool boot_reaches(const struct planning *planning, const struct finding *finding, bool on,
                  struct error *err);
/* Adds the machine's usual words that must go for the row to be so, since `word` (or NULL) does not
 * override them. */
void boot_find_obstacles(const struct planning *planning, const struct mitigation *row, bool on,
                         const char *word, struct strlist *out);
/* Red Hat's, Oracle's and Ubuntu's kernels of 2018 have parameters of their own for these. */
bool boot_is_vendors(const struct planning *planning, const struct mitigation *row);
