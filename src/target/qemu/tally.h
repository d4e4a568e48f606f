/* ktoll's end of the table in which the plugin counts one guest's instructions. */
#pragma once

#include "base/error.h"
#include "kernel/symbols.h"
#include "protocol/instruction_table.h"

/* *fd is for QEMU to inherit; the caller closes it. */
bool tally_open(struct instruction_table **out, int *fd, struct error *err);
/* Moves the counts so far to `out`. */
void tally_take(struct instruction_table *table, struct hits *out);
/* NULL is fine. */
void tally_close(struct instruction_table *table);
