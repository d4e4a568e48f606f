/* Marks in a guest's instruction stream. At each one QEMU pauses, and the controller reads the
 * instruction counter, so the wait for the next request never gets into a count. */
#pragma once

#include "base/error.h"

bool guest_marks_enable(struct error *err);
/* These come in this order, and do nothing unless enabled. Only the first makes system calls. */
void guest_mark_settle(void);
void guest_mark_start(void);
void guest_mark_end(void);
