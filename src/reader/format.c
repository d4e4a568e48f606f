#include "reader/format.h"

#include <strings.h>

#include "base/unknown.h"
#include "reader/text/scan.h"

static const struct format *const formats[] = {
    &format_sysbench, &format_pgbench,   &format_awr, &format_time,
    &format_perf,     &format_hyperfine, &format_fio, &format_table,
};

static const struct {
    const char *alias, *name;
} aliases[] = {
    {"statspack", "awr"},  {"oracle", "awr"}, {"slob", "awr"},  {"load-profile", "awr"},
    {"perf", "perf-stat"}, {"csv", "table"},  {"tsv", "table"}, {"markdown", "table"},
};

struct run run_start(const char *workload, size_t line)
{
    return (struct run){
        .line = line,
        .workload = workload,
        .basis = BASIS_IMPORTED,
        .direction = DIRECTION_STATED,
    };
}

void run_release(struct run *run)
{
    strmap_release(&run->params);
    readings_release(&run->readings);
}

bool format_find(const char *name, const struct format **out, struct error *err)
{
    SCOPED(strlist_release) struct strlist known = {0};

    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (strcasecmp(name, aliases[i].alias) == 0)
            name = aliases[i].name;
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(name, formats[i]->name) == 0) {
            *out = formats[i];
            return true;
        }
        strlist_add(&known, formats[i]->name);
    }
    return error_unknown(err, "format", "", name, &known);
}

const struct format *format_detect(struct lines *lines)
{
    const struct format *found = NULL;

    for (const char *line; !found && (line = lines_next(lines));) {
        const char *content = scan_content(line);

        for (size_t i = 0; *content && !found && i < COUNT_OF(formats); i++)
            found = formats[i]->recognises(content) ? formats[i] : NULL;
    }
    lines_rewind(lines);
    return found;
}
