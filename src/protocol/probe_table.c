#include "protocol/probe_table.h"

#include "base/text.h"

#define INFO(symbol, ...) {__VA_ARGS__},
static const struct probe_info probes[] = {PROBE_TABLE(INFO)};

const struct probe_info *probe_all(size_t *count)
{
    *count = COUNT_OF(probes);
    return probes;
}

bool probe_find(const char *name, size_t *index, struct error *err)
{
    const char *names[COUNT_OF(probes)];

    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        names[i] = probes[i].name;
        if (text_equal(name, names[i])) {
            *index = i;
            return true;
        }
    }
    const char *nearest = text_nearest(name, names, COUNT_OF(names));

    if (nearest)
        return error_set(err, ERROR_USAGE, "unknown probe '%s'; did you mean '%s'?", name, nearest);
    return error_set(err, ERROR_USAGE, "unknown probe '%s'; `ktoll list probes` names them", name);
}
