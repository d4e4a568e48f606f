/* A Landlock rule set that allows everything beneath the root. Async-signal-safe. */
#pragma once

#include "protocol/task_state.h"

/* With `restrict_self`, puts the calling thread under it; false with errno set.
 * `outsider` is a link in /proc of a process that stays outside. Landlock forbids reading it, which
 * is the only trace that a rule set leaves. */
bool landlock_apply(bool restrict_self, const char *outsider, enum domain_sign *sign);
