#include "protocol/probe_table.h"

#include "base/text.h"
#include "base/unknown.h"

#define INFO(symbol, ...) {__VA_ARGS__},
static const struct probe_info probes[] = {PROBE_TABLE(INFO)};

const struct probe_info *probe_all(size_t *count)
{
    *count = COUNT_OF(probes);
    return probes;
}

bool probe_find(const char *name, size_t *index, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};

    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        strlist_add(&names, probes[i].name);
        if (text_equal(name, names.items[i])) {
            *index = i;
            return true;
        }
    }
    error_record_unknown(err, "probe", "", name, &names);
    return error_hint(err, "'ktoll list probes' names them all.");
}
