/* What a compiled filter does. `arch` is the machine's, as uname gives it. */
#pragma once

#include "base/strlist.h"
#include "protocol/filter.h"

enum verdict {
    VERDICT_ALLOWS,  /* the kernel caches that, and the filter does not run */
    VERDICT_DEPENDS, /* on the arguments */
    VERDICT_ABSENT,  /* ENOSYS */
    VERDICT_REFUSES,
};

enum verdict program_verdict(const struct filter *filter, const char *arch, const char *call);
/* Adds the names of the calls whose arguments it reads, sorted. */
void program_inspected(const struct filter *filter, const char *arch, struct strlist *out);

/* Makes it tell `ktoll-agent refusals` of whatever it refused. */
void program_report_refusals(struct filter *filter);
/* Adds the names of the calls in that command's report. */
void program_read_refusals(const char *report, struct strlist *out);
