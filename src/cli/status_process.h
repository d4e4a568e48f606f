/* `ktoll status --pid`: a live process, which is never stopped or traced. */
#pragma once

#include <sys/types.h>

#include "mitigation/state/state.h"

/* Watches it for a second. Prints the result or the error, and gives the exit status. */
int status_show_process(pid_t pid, const struct machine_state *machine, bool as_json);
