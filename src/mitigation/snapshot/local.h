/* Snapshots that need no agent. */
#pragma once

#include "mitigation/snapshot/snapshot.h"

void snapshot_of_this_machine(struct snapshot *out);
/* A folder that holds copies of a machine's proc and sys. Fails with ERROR_USAGE. */
bool snapshot_of_tree(const char *folder, struct snapshot *out, struct error *err);
