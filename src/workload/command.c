/* Workload `command`: the user's own program. */
#include "workload/command.h"

#include <math.h>

#include "base/text.h"
#include "link/jobs.h"
#include "workload/latency.h"
#include "workload/output_metrics.h"
#include "workload/placeholders.h"
#include "workload/steps.h"
#include "workload/visit.h"

bool command_parse(const struct workload_spec *spec, const struct workload_case *a_case,
                   struct error *err)
{
    (void)a_case;
    for (size_t i = 0; i < spec->sweeps.count; i++) {
        const struct sweep *sweep = &spec->sweeps.items[i];

        if (sweep->values.count > 1 && !steps_mention(spec, sweep->name))
            return error_set(err, ERROR_USAGE,
                             "the parameter '%s' would change nothing: write {%s} in the command",
                             sweep->name, sweep->name);
    }
    return output_metrics_check(spec, err);
}

/* The file that --read names, on the target; new, or NULL. */
static char *results_path(const struct workload_visit *visit, const struct workload_case *a_case)
{
    const char *file = output_metrics_file(visit->fixture->spec),
               *folder = visit->fixture->work_dir;
    SCOPED(strmap_release) struct strmap values = {0};

    if (!file)
        return NULL;
    steps_placeholders(visit, a_case, &values);
    SCOPED(mem_free) char *path = placeholders_in_word(file, &values);
    return path[0] == '/' || !folder ? text_copy(path) : text_format("%s/%s", folder, path);
}

static bool open_visit(struct workload_visit *visit, struct error *err)
{
    (void)err;
    visit->state = mem_new(1, sizeof(struct command_visit));
    return true;
}

static bool close_visit(struct workload_visit *visit, struct error *err)
{
    (void)err;
    mem_free(&visit->state);
    visit->state = NULL;
    return true;
}

static bool reads_output(const struct workload_spec *spec)
{
    return spec->read || spec->metrics.count > 0;
}

bool command_describe(struct workload_visit *visit, const struct workload_case *a_case,
                      struct trial *out, struct error *err)
{
    const struct workload_spec *spec = visit->fixture->spec;
    SCOPED(strmap_release) struct strmap values = {0};
    SCOPED(mem_free) char *path = results_path(visit, a_case);

    steps_placeholders(visit, a_case, &values);
    placeholders_in_command(&spec->command, &values, &out->job.argv);
    text_assign(&out->job.dir, visit->fixture->work_dir);
    text_assign(&out->job.cpus, spec->cpus);
    out->job.timeout_s = spec->timeout_s;
    out->job.output_is_read = reads_output(spec);
    return !path || link_stat(visit->fixture->link, path,
                              &((struct command_visit *)visit->state)->results_file, err);
}

/* Most programs do not mind a failed write. A file that a full disk cut off ends with a block. */
static bool check_not_cut(struct link *link, const char *path, size_t size, struct error *err)
{
    enum { SMALLEST_BLOCK = 512, NEXT_TO_NOTHING = 64 << 10 };
    struct remote_info info;

    if (size == 0 || size % SMALLEST_BLOCK != 0)
        return true;
    return link_stat(link, path, &info, err) &&
           (info.free_bytes >= NEXT_TO_NOTHING ||
            error_set(err, ERROR_FAILED, "'%s' may be cut off, since its disk is full", path));
}

bool command_fetch_text(struct link *link, const char *path, struct buf *out, struct error *err)
{
    if (!link_read(link, path, JOB_OUTPUT_KEPT + 1, out, err))
        return false;
    if (out->size > JOB_OUTPUT_KEPT)
        return error_set(
            err, ERROR_FAILED,
            "metrics are read from at most %d MiB of text; have the command print less",
            JOB_OUTPUT_KEPT >> 20);
    for (size_t i = 0; i < out->size; i++) {
        if (out->data[i] == '\0')
            out->data[i] = ' ';
    }
    return check_not_cut(link, path, out->size, err);
}

/* A file left by an earlier trial would give that trial's figures again, as if they were new. */
static bool fetch_results(const struct workload_visit *visit, const char *path, struct buf *out,
                          struct error *err)
{
    const struct remote_info *before = &((const struct command_visit *)visit->state)->results_file;
    struct remote_info now;

    if (!link_stat(visit->fixture->link, path, &now, err))
        return false;
    if (now.kind == REMOTE_MISSING ||
        (before->kind != REMOTE_MISSING && now.changed_ns == before->changed_ns &&
         now.size == before->size))
        return error_set(err, ERROR_FAILED, "the command did not write '%s', which --read names",
                         path);
    return command_fetch_text(visit->fixture->link, path, out, err);
}

static bool read_output(struct workload_visit *visit, const struct workload_case *a_case,
                        const struct trial *trial, const struct job_result *result,
                        struct trial_outcome *out, struct error *err)
{
    const struct workload_fixture *fixture = visit->fixture;
    SCOPED(mem_free) char *path = results_path(visit, a_case);
    SCOPED(buf_release) struct buf output = {0};
    SCOPED(buf_release) struct buf file = {0};
    struct run_totals totals = {0};

    if (result->leftovers > 0)
        notes_add(fixture->notes, "leftover-processes",
                  "The command left processes running. Its wall time ends with its first process, "
                  "and the rest were killed then. Have it wait for them, or start a server with "
                  "--server.");
    if (!reads_output(fixture->spec) || visit->purpose == PURPOSE_IN_TURNS)
        return true;
    if (!command_fetch_text(fixture->link, trial->job.output, &output, err))
        return false;
    if (path && !fetch_results(visit, path, &file, err))
        return false;
    if (!output_metrics_read(fixture, buf_str(&output), path ? buf_str(&file) : NULL,
                             &out->readings, &totals, err))
        return link_add_log_tail(fixture->link, path ? path : trial->job.output, err);
    if (totals.fixed_rate > 0) {
        /* Requests fall due for whole seconds, and the rest is sysbench's ending. */
        if (totals.elapsed_s >= 1)
            totals.elapsed_s = floor(totals.elapsed_s);
        latency_check_rate(visit, a_case, &totals, &out->readings);
    }
    return true;
}

bool command_read(struct workload_visit *visit, const struct workload_case *a_case,
                  const struct trial *trial, const struct job_result *result,
                  const struct readings *amounts, struct trial_outcome *out, struct error *err)
{
    if (visit->fixture->spec->units)
        out->units = visit->fixture->spec->units;
    for (size_t i = 0; i < amounts->count; i++)
        readings_add(&out->readings, &amounts->items[i].metric, amounts->items[i].value);
    if (!read_output(visit, a_case, trial, result, out, err))
        return false;
    /* Last, since a tool's own wall time may have taken the place of ours. */
    for (size_t i = 0; i < out->readings.count; i++) {
        const char *name = out->readings.items[i].metric.name;

        if (readings_find(amounts, name) && !text_equal(name, "max_rss"))
            out->readings.items[i].value /= out->units;
    }
    return true;
}

static bool read_trial(struct workload_visit *visit, const struct workload_case *a_case,
                       const struct trial *trial, const struct job_result *result,
                       struct trial_outcome *out, struct error *err)
{
    SCOPED(readings_release) struct readings amounts = {0};

    workload_read_usage(result, &amounts);
    return command_read(visit, a_case, trial, result, &amounts, out, err);
}

const struct workload_ops workload_command = {
    .name = "command",
    .summary = "your own program, given after --",
    .unit_of_work = "run",
    .slicing = SLICING_ON_REQUEST,
    .budget_s = 60,
    .warmup = 1,
    .parse = command_parse,
    .open = open_visit,
    .describe = command_describe,
    .read = read_trial,
    .close = close_visit,
};
