/* One boot of a guest: QEMU, its virtiofsd, and the link to the agent inside. */
#pragma once

#include "base/child.h"
#include "target/qemu/hardware.h"
#include "target/qemu/monitor.h"

struct guest {
    struct boot_plan plan;
    struct child qemu, virtiofsd;
    int channel, monitor_socket;
    int console, host_log; /* files in memory */
    struct monitor *monitor;
    struct link *link;
};

/* What the plan borrows must last until guest_stop. A failure leaves nothing running. */
bool guest_boot(const struct boot_plan *plan, struct guest *guest, struct error *err);
/* After a `failure` (or NULL), adds to it what the guest has to say. True if the guest shut down in
 * order, so that the scratch disk holds all that was written to it. */
bool guest_stop(struct guest *guest, struct error *failure);
