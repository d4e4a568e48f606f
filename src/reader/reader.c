#include "reader/reader.h"

#include <stdlib.h>

#include "base/text.h"
#include "reader/format.h"
#include "reader/text/number.h"

struct single_run {
    struct sink sink; /* first, so that the hooks can find the rest */
    size_t count;
    struct readings readings;
    struct run_totals totals;
    char *fault;
};

static void single_run_release(struct single_run *single)
{
    readings_release(&single->readings);
    mem_free(&single->fault);
}

static bool take(struct sink *sink, const struct run *run, struct error *err)
{
    struct single_run *single = (struct single_run *)sink;

    /* Further metrics of the run before, whose direction is known less well. */
    if (!readings_primary(&run->readings))
        return true;
    single->count++;
    const char *rate = strmap_get(&run->params, "rate");

    single->totals = (struct run_totals){run->units, run->seconds, rate ? strtod(rate, NULL) : 0};
    readings_release(&single->readings);
    for (size_t i = 0; i < run->readings.count; i++) {
        const struct reading *reading = &run->readings.items[i];

        if (number_is_wrapped(reading->value) || reading->value < 0)
            return error_set(err, ERROR_FAILED, "%s is %g, which looks like a wrapped counter",
                             reading->metric.name, reading->value);
        readings_add(&single->readings, &reading->metric, reading->value);
    }
    return true;
}

static void reject(struct sink *sink, size_t line, const char *reason)
{
    struct single_run *single = (struct single_run *)sink;

    (void)line;
    if (!single->fault)
        single->fault = text_copy(reason);
}

/* Warnings are about comparing saved files, and do not bear on a live run. */
static void ignore_warning(struct sink *sink, const char *code, const char *message)
{
    (void)sink, (void)code, (void)message;
}

static bool find_tool(const char *name, const struct format **out, struct error *err)
{
    if (!format_find(name, out, err))
        return false;
    if (*out == &format_table || (*out)->holds_variants)
        return error_set(err, ERROR_USAGE,
                         "the format '%s' holds many runs, so only `ktoll compare` reads it", name);
    return true;
}

bool reader_check_format(const char *format, struct error *err)
{
    const struct format *found;

    return find_tool(format, &found, err);
}

bool reader_read_run(const char *format, const char *text, size_t size, struct readings *readings,
                     struct run_totals *totals, struct error *err)
{
    SCOPED(single_run_release) struct single_run single = {.sink = {take, reject, ignore_warning}};
    SCOPED(lines_release) struct lines lines = {0};
    const struct format *found;

    if (!find_tool(format, &found, err))
        return false;
    lines_from_memory(&lines, text, size);
    if (!format_read(found, &lines, &single.sink, err) || !lines_check(&lines, err)) {
        err->kind = ERROR_FAILED;
        return error_wrap(err, "cannot read the output of %s", found->name);
    }
    if (single.fault)
        return error_set(err, ERROR_FAILED, "%s gave no result: %s", found->name, single.fault);
    if (single.count > 1)
        return error_set(err, ERROR_FAILED,
                         "the output holds %zu results of %s, and a trial must give one; "
                         "have it run one test, once",
                         single.count, found->name);

    const struct reading *primary = readings_primary(&single.readings);
    if (!primary)
        return error_set(err, ERROR_FAILED, "the output holds no result of %s", found->name);
    for (size_t i = 0; i < single.readings.count; i++)
        readings_add(readings, &single.readings.items[i].metric, single.readings.items[i].value);
    readings_set_primary(readings, primary->metric.name);
    if (totals)
        *totals = single.totals;
    return true;
}
