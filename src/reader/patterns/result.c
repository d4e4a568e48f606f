#include "reader/patterns/result.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "reader/text/number.h"
#include "reader/text/scan.h"
#include "reader/text/unit.h"

struct result result_start(const char *workload, size_t line, struct sink *sink)
{
    return (struct result){.run = run_start(workload, line), .sink = sink};
}

void result_release(struct result *result)
{
    run_release(&result->run);
}

/* In bytes, or NAN. These tools count bits in thousands and bytes in 1024s, however they spell. */
static double size_factor(const char *unit)
{
    static const char prefixes[] = "kmgt";
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    const double power = prefix ? (double)(prefix - prefixes + 1) : 0;
    const char *rest = unit + (prefix != NULL);
    char *end;

    if (text_starts(unit, "10^")) {
        const double factor = pow(10, (double)strtol(unit + 3, &end, 10));

        return scan_after(end, "bit") ? factor / 8 : factor;
    }
    if (scan_after(rest, "bit"))
        return pow(1000, power) / 8;
    return scan_after(rest, "b") ? pow(1024, power) : NAN;
}

double result_factor(const char *printed, const char *wanted)
{
    const struct unit *from = unit_find(printed), *to = unit_find(wanted);

    if (!*printed)
        return 1;
    if (to && text_equal(to->base, "B/s"))
        return size_factor(printed) / to->factor;
    return from && to && text_equal(from->base, to->base) ? from->factor / to->factor : NAN;
}

/* What the last digit of `text` is worth. */
static double step_of(const char *text, double value)
{
    double digits = 0;

    for (; *text && tolower((unsigned char)*text) != 'e'; text++)
        digits = isdigit((unsigned char)*text) ? 10 * digits + (*text - '0') : digits;
    return digits > 0 ? value / digits : 0;
}

static void blame(struct result *result, const struct metric *metric, const char *text,
                  const char *why)
{
    SCOPED(mem_free) char *fault = text_format("its %.40s, '%.40s', %s", metric->name, text, why);

    fault_keep(result->fault, fault);
}

void result_add(struct result *result, const struct metric *metric, const char *text,
                const char *unit)
{
    const enum decimal_mark mark = result->sink->decimal;
    const double factor = result_factor(unit, metric->unit);
    struct metric printed = *metric;
    struct number number;

    if (!number_parse(text, &number) || text[number.size]) {
        blame(result, metric, text, "is not a number");
    } else if (isnan(factor)) {
        blame(result, metric, unit, "is in a unit that ktoll does not know");
    } else if (number_is_ambiguous(&number) && strchr(text, ',') && mark == DECIMAL_UNKNOWN) {
        blame(result, metric, text, "can be read two ways; add --decimal point or --decimal comma");
    } else {
        const bool by_comma = !number.fits_point || (number.fits_comma && mark == DECIMAL_COMMA);
        const double value = by_comma ? number.with_comma : number.with_point;

        if (value > 0 && !metric->can_be_zero)
            printed.resolution_pct =
                fmax(metric->resolution_pct, 100 * step_of(text, value) / value);
        /* A side figure that was printed as zero says only that it is small. */
        if (value != 0 || metric->primary || metric->can_be_zero)
            readings_add(&result->run.readings, &printed, value * factor);
    }
}

void result_add_capture(struct result *result, const struct metric *metric,
                        const struct capture *capture)
{
    SCOPED(mem_free) char *text = capture_text(capture);

    result_add(result, metric, text, capture->unit);
}

bool result_finish(struct result *result, struct error *err)
{
    struct run *run = &result->run;
    const struct reading *primary = readings_primary(&run->readings);

    if (!primary)
        fault_keep(result->fault, "the log ends before its result");
    else if (primary->value == 0 && primary->metric.better == BETTER_HIGHER)
        fault_keep(result->fault, "it completed no work");
    else if (primary->value == 0)
        fault_keep(result->fault, "it was too short for the tool to measure, which printed 0");
    if (!primary || result->fault[0]) {
        result->sink->reject(result->sink, run->line, result->fault);
        return true;
    }
    readings_set_primary(&run->readings, primary->metric.name);
    run_check_digits(run, result->sink);
    return result->sink->take(result->sink, run, err);
}
