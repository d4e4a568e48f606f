/* Process switches, applied to the calling thread. Async-signal-safe; false with errno set. */
#pragma once

#include "protocol/job.h"

bool switch_apply(enum process_switch which, enum switch_position position);
/* For messages: "the seccomp filter". */
const char *switch_title(enum process_switch which);
