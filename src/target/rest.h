/* A machine goes on working after it has booted: self-tests, late services, indexing. */
#pragma once

#include "target/target.h"

struct rest_wait {
    double idle_s;  /* first, whatever the machine does */
    double quiet_s; /* of its own time, for which it must then be seen at rest */
    double most_s;  /* to wait for that */
};

/* Sets target->unrest, or clears it. A machine that stays busy is no failure. */
bool rest_await(struct target *target, struct link *link, const struct rest_wait *wait,
                struct error *err);
