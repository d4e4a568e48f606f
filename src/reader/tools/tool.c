#include "reader/tools/tool.h"

#include <math.h>
#include <stdio.h>

#include "reader/text/number.h"

static void add(struct run *run, struct metric metric, double value)
{
    if (!isnan(value))
        readings_add(&run->readings, &metric, value);
}

void run_add_rate(struct run *run, const char *name, const char *unit, double value)
{
    add(run, (struct metric){.name = name, .unit = unit, .better = BETTER_HIGHER}, value);
}

void run_add_time(struct run *run, const char *name, double seconds)
{
    add(run, (struct metric){.name = name, .unit = "s"}, seconds);
}

void run_add_amount(struct run *run, const char *name, const char *unit, double value)
{
    add(run, (struct metric){.name = name, .unit = unit, .can_be_zero = true}, value);
}

void fault_keep(char fault[static FAULT_BYTES], const char *text)
{
    if (!fault[0])
        snprintf(fault, FAULT_BYTES, "%s", text);
}

bool run_finish_rated(struct run *run, const char *rate, bool rate_is_fixed, struct sink *sink,
                      struct error *err)
{
    const struct reading *reading = readings_find(&run->readings, rate);

    if (!reading || reading->value == 0) {
        sink->reject(sink, run->line, "it completed no work");
        return true;
    }
    if (number_is_wrapped(run->units) || number_is_wrapped(reading->value) || reading->value < 0) {
        sink->reject(sink, run->line, "its count of work is a wrapped counter");
        return true;
    }
    if (rate_is_fixed && readings_set_primary(&run->readings, "latency_mean"))
        sink->warn(sink, "fixed-rate",
                   "the rate was held fixed, so the cost shows in latency and not in throughput");
    else
        readings_set_primary(&run->readings, rate);
    return sink->take(sink, run, err);
}
