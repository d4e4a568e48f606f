/* --boot manual: the user reboots, and ktoll checks what came up. Nothing is changed. */
#pragma once

#include "target/target.h"

/* For a target's `enter`, once it has a link. With `boot`, fails with ERROR_PAUSED, and says what
 * to do, unless the machine is in that boot and no other visit has used it. */
bool manual_enter(struct target *target, struct link *link, const struct boot_request *boot,
                  struct error *err);
/* Before a run's first manual_enter: fails if a variant names a kernel or a file that is not there.
 * Later it does nothing, since a file in /tmp need not outlast the reboots. */
bool manual_check(const struct target *target, struct link *link, const struct boot_request *boots,
                  size_t count, struct error *err);
/* For a target's `close`: reminds the user of a variant that is still booted. */
void manual_close(const struct target *target, bool paused);
