/* Tells a frozen guest from a long trial: a thread sends the guest a byte now and then, which a
 * process in it sends back. Only the time for which the guest is let run counts. */
#pragma once

#include "base/error.h"

struct watchdog;

/* After `patience_s` without an answer it shuts `channel` down, which ends any wait for the agent.
 * Borrows both sockets. */
bool watchdog_start(int pulse, int channel, double patience_s, struct watchdog **out,
                    struct error *err);
void watchdog_set_paused(struct watchdog *watchdog, bool paused);
/* The guest has just been heard from, so the next byte can wait. */
void watchdog_reassure(struct watchdog *watchdog);
bool watchdog_gave_up(struct watchdog *watchdog);
/* NULL is fine. */
void watchdog_stop(struct watchdog *watchdog);
