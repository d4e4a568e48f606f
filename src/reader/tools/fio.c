/* fio's --output-format=json. Jobs of one name that ran side by side add up to one run. */
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "reader/text/scan.h"
#include "reader/tools/documents.h"
#include "reader/tools/tool.h"

static const char *const directions[] = {"read", "write", "trim", "mixed"};
static const char *const case_options[] = {"rw", "bs", "iodepth", "numjobs"};

struct log {
    struct sink *sink;
    json_t *held; /* until it is known not to be an interim report */
    size_t held_line;
    char held_fault[FAULT_BYTES], next_fault[FAULT_BYTES];
};

struct totals {
    double iops, kib_per_s, latency_sum;
};

static json_t *jobs_of(const json_t *document)
{
    json_t *jobs = json_object_get(document, "jobs");

    return jobs ? jobs : json_object_get(document, "client_stats");
}

static double mean_latency_s(const json_t *side)
{
    const double nanoseconds = document_number(json_object_get(side, "clat_ns"), "mean");

    /* Before 3.0 it was in microseconds. */
    return isnan(nanoseconds) ? document_number(json_object_get(side, "clat"), "mean") / 1e6
                              : nanoseconds / 1e9;
}

static struct totals add_up(const json_t *jobs, const char *direction)
{
    struct totals totals = {0};

    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *side = json_object_get(json_array_get(jobs, i), direction);
        const double iops = document_number(side, "iops");

        if (iops > 0) {
            totals.iops += iops;
            totals.kib_per_s += document_number(side, "bw");
            totals.latency_sum += iops * mean_latency_s(side);
        }
    }
    return totals;
}

static void add_metrics(struct run *run, const json_t *jobs)
{
    double iops = 0;

    run_add_rate(run, "iops", "1/s", 0);
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        const struct totals totals = add_up(jobs, directions[i]);
        char name[32];

        if (totals.iops == 0)
            continue;
        /* With unified_rw_reporting=both, "mixed" is the sum of those before it. */
        iops = text_equal(directions[i], "mixed") ? totals.iops : iops + totals.iops;
        snprintf(name, sizeof name, "%s_iops", directions[i]);
        run_add_rate(run, name, "1/s", totals.iops);
        snprintf(name, sizeof name, "%s_bandwidth", directions[i]);
        run_add_rate(run, name, "KiB/s", totals.kib_per_s);
        snprintf(name, sizeof name, "%s_latency", directions[i]);
        run_add_time(run, name, totals.latency_sum > 0 ? totals.latency_sum / totals.iops : NAN);
    }
    run_add_rate(run, "iops", "1/s", iops);
}

static const char *option_of(const json_t *document, const json_t *job, const char *name)
{
    const json_t *own = json_object_get(json_object_get(job, "job options"), name);

    return json_string_value(
        own ? own : json_object_get(json_object_get(document, "global options"), name));
}

static bool read_jobs(struct log *log, const char *name, const json_t *jobs, struct error *err)
{
    SCOPED(run_release) struct run run = run_start("fio", log->held_line);
    const json_t *first = json_array_get(jobs, 0);

    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const double status = document_number(json_array_get(jobs, i), "error");

        if (!isnan(status) && status != 0) {
            SCOPED(mem_free) char *why = text_format("job '%s' ended with error %g", name, status);

            log->sink->reject(log->sink, run.line, why);
            return true;
        }
    }
    strmap_set(&run.params, "job", name);
    for (size_t i = 0; i < COUNT_OF(case_options); i++) {
        const char *value = option_of(log->held, first, case_options[i]);

        if (value)
            strmap_set(&run.params, case_options[i], value);
    }
    add_metrics(&run, jobs);
    if (option_of(log->held, first, "rate_iops") || option_of(log->held, first, "rate"))
        log->sink->warn(log->sink, NOTE_FIXED_RATE,
                        "the rate was held fixed, so a cost shows only in latency: see --primary");
    return run_finish_rated(&run, "iops", false, log->sink, err);
}

/* A stonewall starts a group that waits for the one before; new_group starts one that does not. */
static bool waits(const json_t *document, const json_t *before, const json_t *job)
{
    return before && document_number(job, "groupid") > document_number(before, "groupid") &&
           (!option_of(document, job, "new_group") || option_of(document, job, "stonewall") ||
            option_of(document, job, "wait_for_previous"));
}

/* Reads the jobs that ran together, and empties `by_name`. */
static bool read_phase(struct log *log, json_t *by_name, struct error *err)
{
    const char *name;
    json_t *same;
    bool ok = true;

    json_object_foreach(by_name, name, same) ok = ok && read_jobs(log, name, same, err);
    json_object_clear(by_name);
    return ok;
}

static bool flush(struct log *log, struct error *err)
{
    const json_t *jobs = jobs_of(log->held);
    json_t *by_name = json_object();
    bool ok = true;

    if (log->held_fault[0])
        log->sink->reject(log->sink, log->held_line, log->held_fault);
    for (size_t i = 0; ok && !log->held_fault[0] && i < json_array_size(jobs); i++) {
        json_t *job = json_array_get(jobs, i);
        const char *name = json_string_value(json_object_get(job, "jobname"));

        name = name ? name : "unnamed";
        if (waits(log->held, json_array_get(jobs, i - 1), job))
            ok = read_phase(log, by_name, err);
        if (!json_object_get(by_name, name))
            json_object_set_new(by_name, name, json_array());
        json_array_append(json_object_get(by_name, name), job);
    }
    ok = ok && read_phase(log, by_name, err);
    json_decref(by_name);
    return ok;
}

static double runtime_ms(const json_t *document)
{
    const json_t *job = json_array_get(jobs_of(document), 0);
    double longest = 0;

    for (size_t i = 0; i < COUNT_OF(directions); i++)
        longest = fmax(longest, document_number(json_object_get(job, directions[i]), "runtime"));
    return longest;
}

/* --status-interval prints running totals. A new run cannot have begun before the last ended. */
static bool continues(const json_t *earlier, const json_t *later)
{
    const double passed =
        document_number(later, "timestamp_ms") - document_number(earlier, "timestamp_ms");

    return passed > 0 && runtime_ms(later) >= runtime_ms(earlier) &&
           runtime_ms(later) - passed > runtime_ms(earlier) / 2;
}

static bool read_document(void *context, json_t *document, size_t line, struct error *err)
{
    struct log *log = context;

    if (log->held && !continues(log->held, document) && !flush(log, err))
        return false;
    json_decref(log->held);
    log->held = json_incref(document);
    log->held_line = line;
    snprintf(log->held_fault, FAULT_BYTES, "%s", log->next_fault);
    log->next_fault[0] = '\0';
    return true;
}

static void read_other(void *context, const char *line)
{
    struct log *log = context;

    if (scan_find(line, "fio: terminating on signal"))
        fault_keep(log->next_fault, line);
}

static bool read_fio(struct lines *lines, struct sink *sink, struct error *err)
{
    struct log log = {.sink = sink};
    const struct document_reader reader = {read_document, read_other, &log};
    const bool ok = documents_read(lines, &reader, sink, err) && flush(&log, err);

    json_decref(log.held);
    return ok;
}

static bool recognises(const char *content)
{
    return (*content == '"' || *content == '{') && scan_find(content, "\"fio version\" :");
}

const struct format format_fio = {"fio", recognises, read_fio};
