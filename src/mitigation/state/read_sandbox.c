#include "mitigation/snapshot/kconfig.h"
#include "mitigation/state/readers.h"

void read_sandbox(const struct reading_context *context, struct finding *out)
{
    if (row_is_built(context->snapshot, out->row) == ANSWER_YES) {
        finding_set(out, STATE_OPT_IN, "CONFIG_%s=y in %s", out->row->built_by[0],
                    kconfig_source(context->snapshot));
        out->inferred = true;
    } else {
        finding_set(out, STATE_UNKNOWN, "the kernel's configuration is not known");
    }
}
