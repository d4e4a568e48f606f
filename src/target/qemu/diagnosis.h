/* Why a guest did not come up, or went down. */
#pragma once

#include "target/qemu/hardware.h"

/* What there is to go by. Borrows its strings. */
struct remains {
    const char *console;  /* its end */
    const char *host_log; /* what QEMU and virtiofsd wrote */
    bool came_up;         /* the agent had answered */
    double frozen_s;      /* for which it then answered nothing, if that is what ended it; or 0 */
};

/* Whether anything shows that the guest itself, rather than a workload, is at fault. */
bool diagnosis_sees_trouble(const struct remains *remains);
/* Adds the likely cause, and the end of the console. */
void diagnosis_add(const struct boot_plan *plan, const struct remains *remains, struct error *err);
/* Adds what to use where KVM does not work; always false. */
bool diagnosis_add_other_modes(struct error *err);
