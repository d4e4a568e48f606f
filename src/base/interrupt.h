/* Ctrl-C and its kin, turned into something that every thread's waits can see. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Catches SIGINT, SIGTERM and SIGHUP; SIGPIPE and SIGXFSZ become failed writes. */
void interrupt_install(void);
/* Readable once interrupted; -1 before interrupt_install, and while shielded. */
int interrupt_fd(void);
/* Fails with ERROR_INTERRUPTED once interrupted. */
bool interrupt_check(struct error *err);
/* Shielded or not. */
bool interrupt_has_come(void);
/* While on, the calling thread's waits ignore an interrupt, so that it can put things back.
 * Returns the former setting. */
bool interrupt_shield(bool on);
