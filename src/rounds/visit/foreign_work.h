/* CPU time that went to anything but the workload, and the kernel's work for it, during trials. */
#pragma once

#include "model/notes.h"
#include "protocol/cpu_split.h"

/* Over a workload's timed trials. All zeros is none. */
struct foreign_work {
    struct cpu_split split;
    double instructions; /* where they are counted */
};

void foreign_work_add(struct foreign_work *work, const struct cpu_split *trial,
                      double instructions);
/* Warns if it was enough to move a result. */
void foreign_work_note(const struct foreign_work *work, const char *workload, struct notes *notes);
