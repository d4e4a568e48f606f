/* What the user asks of a report, and what its gate answers. */
#pragma once

#include "report/bisection.h"

/* All zeros asks for the defaults. */
struct report_options {
    const char *baseline; /* borrowed; NULL is the first variant */
    bool has_threshold;   /* else FACT_THRESHOLD, else 1% */
    double threshold_pct;
    bool has_fail_above; /* else FACT_FAIL_ABOVE, else there is no gate */
    double fail_above_pct;
    const struct strlist *slos; /* METRIC=LIMIT; borrowed. NULL or none: those of FACT_SLO */
    bool allow_undecided;
    bool is_brief;                     /* only the summary, in a format that has one */
    bool colour;                       /* text only */
    const struct bisection *bisection; /* borrowed, or NULL */
};

/* Each is the exit status that it leads to. */
enum gate { GATE_PASSED = 0, GATE_FAILED = 4, GATE_UNDECIDED = 5 };
