/* sysbench 0.4 to 1.1. A run is its final summary; the lines of --report-interval are not used.
 * Each report of --report-checkpoints covers the time since the last, so they add up. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "reader/prefix.h"
#include "reader/text/number.h"
#include "reader/text/scan.h"
#include "reader/tools/tool.h"

#define PERCENTILE_BUCKET_PCT 1.8
#define PRINTED_STEP_S 0.00001 /* latencies have two decimals of a millisecond */

enum figure {
    THREADS,
    TARGET_RATE,
    TRANSACTIONS,
    TPS,
    QPS,
    ERRORS,
    ELAPSED,
    EVENTS,
    EVENT_RATE,
    BANDWIDTH,
    READS,
    WRITES,
    FSYNCS,
    LATENCY_MEAN,
    LATENCY_SUM,
    PERCENTILE,
    LATENCY_PERCENTILE,
    FIGURE_COUNT,
};

static const bool is_rate[FIGURE_COUNT] = {
    [TPS] = true,   [QPS] = true,    [EVENT_RATE] = true, [BANDWIDTH] = true,
    [READS] = true, [WRITES] = true, [FSYNCS] = true,
};

enum place { AFTER_KEY, IN_BRACKETS, AS_LATENCY };

static const struct key {
    const char *words;
    enum figure figure;
    enum place place;
} keys[] = {
    {"number of threads:", THREADS, AFTER_KEY},
    {"target transaction rate:", TARGET_RATE, AFTER_KEY},
    {"transactions:", TRANSACTIONS, AFTER_KEY},
    {"transactions:", TPS, IN_BRACKETS},
    {"queries:", QPS, IN_BRACKETS},
    {"read/write requests:", QPS, IN_BRACKETS},
    {"ignored errors:", ERRORS, AFTER_KEY},
    {"deadlocks:", ERRORS, AFTER_KEY},
    {"total time:", ELAPSED, AFTER_KEY},
    {"time elapsed:", ELAPSED, AFTER_KEY},
    {"total number of events:", EVENTS, AFTER_KEY},
    {"events per second:", EVENT_RATE, AFTER_KEY},
    {"events/s (eps):", EVENT_RATE, AFTER_KEY},
    {"total operations:", EVENT_RATE, IN_BRACKETS},
    {"operations performed:", EVENT_RATE, IN_BRACKETS},
    {"reads/s:", READS, AFTER_KEY},
    {"writes/s:", WRITES, AFTER_KEY},
    {"fsyncs/s:", FSYNCS, AFTER_KEY},
    {"avg:", LATENCY_MEAN, AS_LATENCY},
    {"sum:", LATENCY_SUM, AS_LATENCY},
    {"total time taken by event execution:", LATENCY_SUM, AS_LATENCY},
};

/* Settings that make two runs different cases. */
static const struct setting {
    const char *words, *param;
} settings[] = {
    {"block size:", "block-size"},
    {"operation:", "operation"},
    {"prime numbers limit:", "max-prime"},
};

struct log {
    struct run run;
    double figures[FIGURE_COUNT]; /* NAN until printed */
    double earlier[FIGURE_COUNT]; /* over the checkpoints so far: counts, and rates times seconds */
    bool in_checkpoint;
    bool announced; /* its options were printed, so it is more than a fragment */
    bool started;
    char fault[FAULT_BYTES];
};

static void log_reset(struct log *log, size_t line)
{
    run_release(&log->run);
    *log = (struct log){.run = run_start("sysbench", line)};
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        log->figures[i] = NAN;
}

static bool has_summary(const struct log *log)
{
    return !isnan(log->figures[TPS]) || !isnan(log->figures[ELAPSED]) ||
           !isnan(log->figures[EVENT_RATE]);
}

static void add_latencies(struct run *run, const double *figures)
{
    const double exact = figures[LATENCY_SUM] / figures[EVENTS];
    const double high = figures[LATENCY_PERCENTILE];

    /* The printed mean of a fast query has one significant digit; the sum has many. */
    if (exact > 0 && fabs(exact - figures[LATENCY_MEAN]) <= PRINTED_STEP_S)
        run_add_time(run, "latency_mean", exact);
    else if (figures[LATENCY_MEAN] > 0)
        run_add_time(run, "latency_mean", figures[LATENCY_MEAN]);
    if (high > 0) {
        char name[40];
        const struct metric metric = {
            .name = name,
            .unit = "s",
            .resolution_pct = fmax(PERCENTILE_BUCKET_PCT, 100 * PRINTED_STEP_S / high),
        };

        snprintf(name, sizeof name, "latency_p%g", figures[PERCENTILE]);
        readings_add(&run->readings, &metric, high);
    }
}

static double unless_zero(double value)
{
    return value > 0 ? value : NAN;
}

/* Moves a report's figures into `earlier`. Its time alone counts from the start of the run. */
static void add_to_earlier(struct log *log)
{
    const double seconds = log->figures[ELAPSED] - log->earlier[ELAPSED];

    if (!(seconds >= 0))
        fault_keep(log->fault, "the times of its checkpoints do not add up");
    for (size_t i = TRANSACTIONS; i < FIGURE_COUNT; i++) {
        log->earlier[i] += i == ELAPSED ? seconds : log->figures[i] * (is_rate[i] ? seconds : 1);
        log->figures[i] = NAN;
    }
    log->in_checkpoint = false;
}

static void join_checkpoints(struct log *log)
{
    add_to_earlier(log);
    for (size_t i = TRANSACTIONS; i < FIGURE_COUNT; i++)
        log->figures[i] = log->earlier[i] / (is_rate[i] ? log->earlier[ELAPSED] : 1);
    log->figures[LATENCY_MEAN] = log->figures[LATENCY_SUM] / log->figures[EVENTS];
    log->figures[LATENCY_PERCENTILE] = NAN; /* those of the parts do not give the whole's */
}

static bool hand_over(struct log *log, struct sink *sink, struct error *err)
{
    const double *figures = log->figures;
    const bool is_oltp = !isnan(figures[TRANSACTIONS]);
    struct run *run = &log->run;

    if (is_oltp)
        run_add_rate(run, "tps", "1/s", figures[TPS]);
    else if (isnan(figures[EVENT_RATE]))
        run_add_rate(run, "events", "1/s", figures[EVENTS] / figures[ELAPSED]);
    else
        run_add_rate(run, "events", "1/s", figures[EVENT_RATE]);
    run_add_rate(run, "qps", "1/s", unless_zero(figures[QPS]));
    run_add_rate(run, "bandwidth", "MiB/s", unless_zero(figures[BANDWIDTH]));
    run_add_rate(run, "reads", "1/s", unless_zero(figures[READS]));
    run_add_rate(run, "writes", "1/s", unless_zero(figures[WRITES]));
    run_add_rate(run, "fsyncs", "1/s", unless_zero(figures[FSYNCS]));
    add_latencies(run, figures);
    run_add_amount(run, "errors", "", figures[ERRORS]);
    if (!isnan(figures[THREADS]))
        strmap_setf(&run->params, "threads", "%g", figures[THREADS]);
    if (figures[TARGET_RATE] > 0)
        strmap_setf(&run->params, "rate", "%g", figures[TARGET_RATE]);
    run->units = fmax(figures[is_oltp ? TRANSACTIONS : EVENTS], 0);
    run->seconds = fmax(figures[ELAPSED], 0);
    return run_finish_rated(run, is_oltp ? "tps" : "events", figures[TARGET_RATE] > 0, sink, err);
}

/* `prepare` and `cleanup` print a banner and no more: they are not runs. */
static bool finish(struct log *log, size_t next_line, struct sink *sink, struct error *err)
{
    bool ok = true;

    if (!has_summary(log) && (log->announced || log->started))
        fault_keep(log->fault, "the log ends before its summary");
    else if (log->in_checkpoint)
        fault_keep(log->fault, "the log ends in the middle of a checkpoint");
    else if (log->announced && isnan(log->figures[LATENCY_MEAN]))
        fault_keep(log->fault, "the log ends in the middle of its summary");
    else if (log->earlier[ELAPSED] > 0)
        join_checkpoints(log);
    if (log->fault[0])
        sink->reject(sink, log->run.line, log->fault);
    else if (has_summary(log))
        ok = hand_over(log, sink, err);
    log_reset(log, next_line);
    return ok;
}

/* Milliseconds, unless the old "0.0012s". */
static bool scan_latency(const char *text, double *seconds)
{
    if (!number_scan(&text, LONE_IS_DECIMAL, seconds))
        return false;
    if (!scan_after(text, "s"))
        *seconds /= 1000;
    return true;
}

static bool scan_key(const char *content, const struct key *key, double *value)
{
    const char *rest = scan_after(content, key->words);

    if (!rest)
        return false;
    if (key->place == AS_LATENCY)
        return scan_latency(rest, value);
    if (key->place == IN_BRACKETS) {
        rest = strchr(rest, '(');
        return rest && strchr(rest, ')') && scan_value(rest, "(", value);
    }
    return number_scan(&rest, LONE_IS_DECIMAL, value);
}

/* "95th percentile: 1.58", "approx.  95 percentile: 2.07ms", "38034.01 MiB transferred (3803.18" */
static void read_numbered_line(struct log *log, const char *content)
{
    const char *approx = scan_after(content, "approx.");
    const char *text = approx ? approx : content;
    const char *rest;
    double first;

    if (!number_scan(&text, LONE_IS_DECIMAL, &first))
        return;
    if ((rest = scan_find(text, "percentile:"))) {
        if (scan_latency(rest, &log->figures[LATENCY_PERCENTILE]))
            log->figures[PERCENTILE] = first;
    } else if ((rest = scan_find(text, "b transferred"))) {
        scan_value(rest, "(", &log->figures[BANDWIDTH]);
    }
}

/* Scripts may put words of their own in front of the banner. */
static bool is_banner(const char *content)
{
    const char *version = scan_find(content, "sysbench");

    return version && isdigit((unsigned char)version[*version == 'v']) &&
           (scan_find(version, "(using") || scan_find(version, "multi-threaded"));
}

static bool is_progress(const char *content)
{
    return content[0] == '[' && (scan_find(content, "] thds:") || scan_find(content, "] threads:"));
}

static bool is_fatal(const char *content)
{
    return scan_after(content, "fatal:") || scan_after(content, "panic:") ||
           scan_after(content, "segmentation fault");
}

static bool read_figures(struct log *log, const char *content, size_t line, struct sink *sink,
                         struct error *err)
{
    const char first = (char)tolower((unsigned char)*content);

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const enum figure figure = keys[i].figure;
        double value;

        if (keys[i].words[0] != first || !scan_key(content, &keys[i], &value))
            continue;
        /* In lines picked out with grep, only a repeat shows where the next run begins. */
        const bool repeats = !isnan(log->figures[figure]);
        if (repeats && figure == EVENT_RATE && log->announced)
            continue;
        if (repeats && !finish(log, line, sink, err))
            return false;
        log->figures[figure] = value;
    }
    for (size_t i = 0; !log->started && i < COUNT_OF(settings); i++) {
        const char *value = log->announced ? scan_after(content, settings[i].words) : NULL;

        if (value)
            strmap_setf(&log->run.params, settings[i].param, "%.*s", (int)strcspn(value, " \t"),
                        value);
    }
    read_numbered_line(log, content);
    return true;
}

static bool read_line(struct log *log, const char *content, size_t line, struct sink *sink,
                      struct error *err)
{
    if (*content == '[' && scan_find(content, "] checkpoint report")) {
        log->in_checkpoint = true;
    } else if (log->in_checkpoint && scan_after(content, "execution time (avg/stddev)")) {
        add_to_earlier(log);
    } else if (is_progress(content) || scan_after(content, "threads started!")) {
        if (has_summary(log) && !log->in_checkpoint && !finish(log, line, sink, err))
            return false;
        log->started = true;
    } else if (scan_after(content, "running the test with following options")) {
        if ((log->announced || log->started || has_summary(log)) && !finish(log, line, sink, err))
            return false;
        log->announced = true;
    } else if (is_banner(content)) {
        return finish(log, line, sink, err);
    } else if (is_fatal(content)) {
        fault_keep(log->fault, content);
    } else {
        return read_figures(log, content, line, sink, err);
    }
    return true;
}

static bool read_sysbench(struct lines *lines, struct sink *sink, struct error *err)
{
    struct log log = {0};
    bool ok = true;

    log_reset(&log, 1);
    for (const char *content; ok && (content = prefix_next_content(lines));) {
        if (!*content)
            continue;
        const bool may_be_cut = lines->unfinished && log.announced && !strchr(content, ')');
        if (!may_be_cut || is_fatal(content))
            ok = read_line(&log, content, lines->number, sink, err);
    }
    ok = ok && finish(&log, 0, sink, err);
    run_release(&log.run);
    return ok;
}

static bool recognises(const char *content)
{
    return is_banner(content) || is_progress(content) ||
           scan_after(content, "running the test with following options") ||
           scan_after(content, "sql statistics:") || scan_after(content, "general statistics:") ||
           (scan_after(content, "transactions:") && scan_find(content, "per sec.)"));
}

const struct format format_sysbench = {"sysbench", recognises, read_sysbench};
