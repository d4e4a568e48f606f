/* One boot of a guest: QEMU, its virtiofsd, and the link to the agent inside. */
#pragma once

#include "base/child.h"
#include "target/qemu/hardware.h"
#include "target/qemu/monitor.h"
#include "target/qemu/tally.h"
#include "target/qemu/watchdog.h"

/* All zeros is none. */
struct guest {
    struct boot_plan plan;
    struct child qemu, virtiofsd;
    int channel, pulse, monitor_socket;
    int console, host_log; /* files in memory */
    struct monitor *monitor;
    struct instruction_table *tally; /* NULL without the plugin */
    struct watchdog *watchdog;
    struct link *link;
    bool paused;
    bool unreachable; /* QEMU did not take a pause, or its end */
};

/* Starts QEMU, and does not wait. What the plan borrows, but for its `append`, must last until
 * guest_stop or guest_kill. A failure of this or of guest_connect leaves none. */
bool guest_launch(const struct boot_plan *plan, struct guest *guest, struct error *err);
bool guest_is_launched(const struct guest *guest);
/* Waits for its agent. */
bool guest_connect(struct guest *guest, struct error *err);
bool guest_set_paused(struct guest *guest, bool paused, struct error *err);
/* Ends one that is not connected, if there is one. */
void guest_kill(struct guest *guest);
/* After a `failure` (or NULL), adds to it what the guest has to say. True if the guest shut down in
 * order, so that the scratch disk holds all that was written to it. */
bool guest_stop(struct guest *guest, struct error *failure);
