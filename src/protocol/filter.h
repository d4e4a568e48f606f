/* A seccomp program as it travels: 16 hex digits for each instruction. */
#pragma once

#include <linux/filter.h>
#include <stdint.h>

#include "base/error.h"

/* `ktoll-agent refusals FILTER COMMAND...` runs COMMAND under FILTER, with its output dropped. A
 * call for which FILTER returns SECCOMP_RET_USER_NOTIF fails with ENOSYS, and is printed the first
 * time, as "ARCH NUMBER". */
#define REFUSALS_COMMAND "refusals"

/* All zeros is empty. */
struct filter {
    VEC_FIELDS(struct sock_filter);
};

/* New. */
char *filter_encode(const struct filter *filter);
bool filter_decode(const char *text, struct filter *out, struct error *err);
/* On the calling thread, which must have no_new_privs. Async-signal-safe; returns what seccomp(2)
 * does. */
long filter_install(const struct filter *filter, unsigned long flags);
void filter_release(struct filter *filter);
