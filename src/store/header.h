/* What a results file says of its experiment. */
#pragma once

#include "model/dataset.h"

enum { STORE_FORMAT = 1 };

struct store_case {
    const char *workload, *title;
    const struct strmap *params;
};

/* Fixed when the file is made. Borrowed by store_create; store_header's belongs to the store. */
struct store_header {
    const char *run_id;
    const char *work_dir;
    const struct strlist *args; /* the whole specification, as options of `run` */
    const struct strlist *variants;
    const struct strmap *facts; /* FACT_* */
    const struct notes *notes;  /* known before the run; may be NULL */
};
