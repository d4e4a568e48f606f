/* Another deciding metric than the one that a run was made with. */
#pragma once

#include "base/error.h"
#include "model/dataset.h"

/* Makes `name` primary in every case that has it; the others keep their own. If that changes any,
 * it adds FACT_PRIMARY_AFTERWARDS and a note. ERROR_USAGE: no case has it. */
bool primary_choose_afterwards(struct dataset *data, const char *name, struct error *err);
