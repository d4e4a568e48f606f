/* What the qemu target puts in a guest's initramfs, and the agent finds there. */
#pragma once

/* This folder stays in view once the host's files have become the root. */
#define GUEST_HOME "/ktoll"
#define GUEST_AGENT GUEST_HOME "/ktoll-agent"
#define GUEST_SCRATCH GUEST_HOME "/scratch"
#define GUEST_MODULES GUEST_HOME "/modules"         /* loaded in the natural order of their names */
#define GUEST_ENVIRONMENT GUEST_HOME "/environment" /* NAME=VALUE, each ended by a NUL */

/* Empty files that ask for something by being there. */
#define GUEST_WANTS_9P GUEST_HOME "/wants-9p"
#define GUEST_WANTS_NETWORK GUEST_HOME "/wants-network"
#define GUEST_WANTS_MARKS GUEST_HOME "/wants-marks"

#define GUEST_SHARE_TAG "host"
/* Where the device that pauses the guest sits on PCI bus 0. */
#define GUEST_MARK_SLOT "10.0"
/* Starts the console line that says why the guest could not be set up. */
#define GUEST_GIVES_UP "ktoll-guest: "
