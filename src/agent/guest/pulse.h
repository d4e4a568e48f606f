/* The guest's half of target/qemu/watchdog.h. */
#pragma once

#include "base/error.h"

/* Starts a process that sleeps until the controller sends a byte, and sends it back. */
bool guest_start_pulse(struct error *err);
