#include "workload/latency.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "reader/text/lines.h"

/* "       1.007 |******        3" */
static void parse_bucket(const char *line, struct histogram *out)
{
    char *end;
    const double milliseconds = strtod(line, &end);

    if (end == line || !text_starts(end, " |"))
        return;
    const double count = strtod(end + strspn(end, " |*"), NULL);
    if (count > 0)
        histogram_add(out, fmax(milliseconds / 1000, HISTOGRAM_LEAST_STEP_S), count);
}

/* "CLIENT NUMBER MICROSECONDS SCRIPT ...". At a fixed rate the time is from when it was due. */
static void parse_transaction(const char *line, struct histogram *out)
{
    double microseconds = 0;
    char *end;

    for (int field = 0; field < 3; field++, line = end) {
        microseconds = strtod(line, &end);
        if (end == line)
            return;
    }
    histogram_add(out, histogram_bucket_of(microseconds / 1e6), 1);
}

static void parse_lines(const char *text, void (*parse)(const char *, struct histogram *),
                        struct histogram *out)
{
    SCOPED(lines_release) struct lines lines = {0};

    lines_from_memory(&lines, text, strlen(text));
    for (const char *line; (line = lines_next(&lines));)
        parse(line, out);
}

void latency_parse_sysbench(const char *output, struct histogram *out)
{
    parse_lines(output, parse_bucket, out);
}

void latency_parse_pgbench(const char *log, struct histogram *out)
{
    parse_lines(log, parse_transaction, out);
}

void latency_add_readings(const struct histogram *histogram, struct readings *out)
{
    for (size_t i = 0; histogram->count && i < COUNT_OF(percentiles); i++) {
        const double seconds = histogram_quantile(histogram, percentiles[i].share);
        const struct metric metric = {
            .name = percentiles[i].metric,
            .unit = "s",
            .resolution_pct = fmax(HISTOGRAM_STEP_PCT, 100 * HISTOGRAM_LEAST_STEP_S / seconds),
        };

        readings_remove(out, metric.name); /* the tool's own, which would stand out of order */
        readings_add(out, &metric, seconds);
    }
    for (size_t i = 0; i < histogram->count; i++) {
        SCOPED(mem_free)
        char *name = text_format(METRIC_BUCKET "%.6f", histogram->items[i].seconds);

        readings_add(out, &(struct metric){.name = name}, histogram->items[i].count);
    }
}

/* Arrivals are random, so their count varies by its square root. */
static bool falls_short(double done, double due)
{
    return due - done > fmax(0.02 * due, 4 * sqrt(due));
}

static double add_to_sum(const struct workload_visit *visit, size_t case_index, const char *what,
                         double amount)
{
    struct checkpoint *checkpoint = visit->fixture->checkpoint;
    SCOPED(mem_free)
    char *key = text_format("requests/%zu/%s/%s", case_index, what, visit->variant);
    const double sum = checkpoint_number(checkpoint, "%s", key) + amount;

    checkpoint_save_number(checkpoint, sum, "%s", key);
    return sum;
}

void latency_check_rate(const struct workload_visit *visit, const struct workload_case *a_case,
                        const struct run_totals *totals, const struct readings *readings)
{
    const double seconds = totals->elapsed_s;
    const double rate = totals->fixed_rate, done = totals->transactions;
    const struct reading *mean = readings_find(readings, "latency_mean");
    const struct workload_fixture *fixture = visit->fixture;
    const size_t index = workload_case_index(visit, a_case);

    if (visit->purpose != PURPOSE_TIMED)
        return;
    const double all_due = add_to_sum(visit, index, "due", rate * seconds);
    const double all_done = add_to_sum(visit, index, "done", done);

    notes_add_for_case(fixture->notes, index, NOTE_FIXED_RATE,
                       "The rate is fixed, so throughput shows no cost: read the latencies and the "
                       "server's CPU time.");
    if (falls_short(done, rate * seconds) || falls_short(all_done, all_due))
        notes_add_for_case(fixture->notes, index, NOTE_RATE_MISSED,
                           "'%s' did not keep up with %g requests a second, so its latency is that "
                           "of a queue that grows. Lower the rate, or use more connections.",
                           visit->variant, rate);
    /* Few requests hide a shortfall in chance. A queue that grows shows in their waits. */
    else if (mean && mean->value > seconds / 20)
        notes_add_for_case(fixture->notes, index, NOTE_RATE_MISSED,
                           "In a trial of '%s' the average request took over a twentieth of the "
                           "trial, so it may not keep up with %g a second. Ask for longer trials, "
                           "or lower the rate.",
                           visit->variant, rate);
}

bool latency_require_clock(enum basis basis, struct error *err)
{
    return basis != BASIS_INSTRUCTIONS ||
           error_set(err, ERROR_USAGE,
                     "a rate needs a clock, and under --accel icount a guest's clock is no clock");
}
