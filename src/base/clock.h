/* Time, and waiting that a deadline or Ctrl-C can end. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

#define NO_DEADLINE 0.0

/* Seconds on the monotonic clock; deadlines are moments on it. */
double clock_now(void);
/* Seconds of CPU time that this process has used. */
double clock_own_cpu(void);
/* The same for another process; false if it has gone. */
bool clock_cpu_of(pid_t pid, double *seconds);

enum wait_outcome { WAIT_READY, WAIT_DEADLINE, WAIT_INTERRUPTED };

/* poll(), with a deadline. */
enum wait_outcome clock_poll(struct pollfd *fds, size_t count, double deadline);
/* Fails with ERROR_INTERRUPTED. */
bool clock_sleep(double seconds, struct error *err);
