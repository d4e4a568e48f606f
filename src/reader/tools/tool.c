#include "reader/tools/tool.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "reader/text/number.h"

/* A finer step only widens the interval. */
#define COARSEST_STEP_PCT 5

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

static const struct reading *judged_reading(const struct run *run, const struct sink *sink)
{
    const struct reading *chosen =
        sink->primary ? readings_find(&run->readings, sink->primary) : NULL;

    return chosen ? chosen : readings_primary(&run->readings);
}

bool run_is_judged_by(const struct run *run, const struct sink *sink, const char *start)
{
    const struct reading *judged = judged_reading(run, sink);

    return judged && text_starts(judged->metric.name, start);
}

void run_check_digits(const struct run *run, struct sink *sink)
{
    const struct reading *judged = judged_reading(run, sink);

    if (judged && judged->metric.resolution_pct > COARSEST_STEP_PCT * (1 + 1e-9)) {
        SCOPED(mem_free)
        char *message =
            text_format("%s gives %s in steps of more than %d%% of it, which can hide a cost",
                        run->workload, judged->metric.name, COARSEST_STEP_PCT);

        sink->warn(sink, NOTE_TOO_COARSE, message);
    }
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
        sink->warn(sink, NOTE_FIXED_RATE,
                   "the rate was held fixed, so the cost shows in latency and not in throughput");
    else
        readings_set_primary(&run->readings, rate);
    return sink->take(sink, run, err);
}
