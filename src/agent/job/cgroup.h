/* cgroup2 groups beneath the agent's own, for their freezer. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"

/* The folder of the agent's own cgroup, borrowed for good; NULL unless it may make groups there. */
const char *cgroup_home(void);

/* Opens its cgroup.freeze for cgroup_freeze; the caller closes it. */
bool cgroup_create(const char *path, int *freeze_fd, struct error *err);
bool cgroup_freeze(int freeze_fd, bool frozen);
/* Whether a process is in that group or beneath it; true for one that has gone. */
bool cgroup_holds(const char *path, pid_t pid);
/* Kills what is in it and removes it. A missing one is fine. */
void cgroup_destroy(const char *path);
