/* A guest's drivers and devices. There is no udev: devtmpfs makes the nodes. */
#pragma once

#include "base/error.h"

/* A module that does not load is reported on the console; its absence shows later, if at all. */
void guest_load_modules(void);
/* Puts the channel to the controller on descriptors 0 and 1. */
bool guest_open_channel(struct error *err);
/* A virtio port, by its name in /dev. The caller closes it. */
bool guest_open_port(const char *pattern, int *out, struct error *err);
/* The scratch disk's node; new. */
bool guest_find_disk(char **out, struct error *err);
/* Loopback, and with `outside` QEMU's user network too. */
bool guest_start_network(bool outside, struct error *err);
