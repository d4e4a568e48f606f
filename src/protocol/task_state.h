/* What the kernel says about one thread's speculation controls and seccomp filters, as text:
 * the Speculation_Store_Bypass, SpeculationIndirectBranch, Seccomp, Seccomp_filters and NoNewPrivs
 * lines of its status file, as far as the kernel has them. Where the thread could ask for itself,
 * "Prctl_Store_Bypass: N" and "Prctl_Indirect_Branch: N" follow: PR_GET_SPECULATION_CTRL's answer,
 * or minus errno. A job asked just before exec; its status lines are from its end. */
#pragma once

#include "base/buf.h"

struct prctl_answers {
    int store_bypass;
    int indirect_branch;
};

/* Async-signal-safe. */
struct prctl_answers task_state_ask(void);

/* Each appends to `out`. */
void task_state_from_status(struct buf *out, const char *status_text);
void task_state_from_answers(struct buf *out, struct prctl_answers answers);
void task_state_of_self(struct buf *out);
