/* Workload `probes`: the agent's own workers, each repeating one small operation. */
#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "link/files.h"
#include "link/jobs.h"
#include "protocol/probe_table.h"
#include "workload/visit.h"

#define COMMA_AND_NAME(symbol, name, ...) "," name

#define KEY_OPERATIONS "%s/operations/%s" /* the fixture's key, and a probe */
#define TURN_S 0.001
#define EMULATED_PER_SECOND 6e7 /* instructions, while they are counted */
#define SPARE_S 60.0            /* a worker that overruns its turns by this much is hung */

enum {
    TURNS = 6,
    MOST_PARTS = 8,        /* of a default turn */
    LEAST_IN_A_PART = 400, /* operations, so that its lead-in has 50 */
    EMULATED_TURNS = 2,
    COUNTED_TURNS = 100,                      /* hardware counters see the worker's start too */
    COUNTED_INSTRUCTIONS = 100 * 1000 * 1000, /* in a trial; a worker's start takes about 1% */
    MOST_OUTPUT = 1 << 16,
};

static const char all_names[] = PROBE_TABLE(COMMA_AND_NAME);

static const struct param_def params[] = {
    {.name = "probe", .fallback = all_names + 1, .help = "which ones; see `ktoll list probes`"},
};

struct probe_case {
    const char *name;
    uint32_t instructions; /* of one operation, roughly */
};

static const char *probe_of(const struct workload_case *a_case)
{
    return ((const struct probe_case *)a_case->parsed)->name;
}

static bool parse(const struct workload_spec *spec, const struct workload_case *a_case,
                  struct error *err)
{
    struct probe_case *out = a_case->parsed;
    size_t index, count;

    (void)spec;
    out->name = strmap_get(&a_case->params, "probe");
    if (!probe_find(out->name, &index, err))
        return false;
    out->instructions = probe_all(&count)[index].instructions;
    return true;
}

static double turn_seconds(const struct workload_fixture *fixture)
{
    return fixture->slice_s > 0 ? fixture->slice_s : TURN_S;
}

/* Beside its turns, a trial has their lead-ins and the start of a worker. */
static void pace(const struct workload_case *a_case, const struct pace_ground *ground,
                 struct workload_pace *out)
{
    const double turn_s = ground->slice_s > 0 ? ground->slice_s : TURN_S;

    (void)a_case;
    if (ground->basis == BASIS_HARDWARE)
        out->trial_s = 0.001 + 1.2 * TURNS * turn_s;
    else if (ground->basis == BASIS_EMULATED)
        out->trial_s = 0.05 + EMULATED_TURNS * turn_s;
    else
        out->trial_s = COUNTED_INSTRUCTIONS / EMULATED_PER_SECOND;
}

static void describe_worker(const struct workload_fixture *fixture, struct job *job)
{
    strlist_add_all(&job->argv, link_facts(fixture->link)->program, "probe", NULL);
    text_assign(&job->cpus, fixture->spec->cpus);
}

static bool remember_counts(struct workload_fixture *fixture, const struct strlist *probes,
                            const char *output, struct error *err)
{
    for (size_t i = 0; i < probes->count; i++) {
        SCOPED(mem_free) char *count = text_field(output, probes->items[i]);
        uint64_t operations;

        if (!count || !parse_count(count, 1, PROBE_MOST_OPERATIONS, &operations, err))
            return error_set(err, ERROR_FAILED, "the agent gave no count for probe '%s'",
                             probes->items[i]);
        checkpoint_save_count(fixture->checkpoint, operations, KEY_OPERATIONS, fixture->key,
                              probes->items[i]);
    }
    return true;
}

static bool calibrate(struct workload_fixture *fixture, const struct strlist *probes,
                      struct error *err)
{
    SCOPED(job_release) struct job job = {.output = text_format("%s/calibration", fixture->dir)};
    SCOPED(buf_release) struct buf output = {0};

    describe_worker(fixture, &job);
    strlist_add_all(&job.argv, "--calibrate", "--turn", NULL);
    strlist_addf(&job.argv, "%.9f", turn_seconds(fixture));
    strlist_extend(&job.argv, probes);
    job.timeout_s = SPARE_S;
    if (!link_run_step(fixture->link, &job, err)) {
        if (err->kind == ERROR_FAILED)
            error_add_line(err, "To leave a probe out, name the others: --param probe=NAME,...");
        return error_wrap(err, "cannot run the probes");
    }
    return link_read(fixture->link, job.output, MOST_OUTPUT, &output, err) &&
           remember_counts(fixture, probes, buf_str(&output), err);
}

/* The counts are found once, and kept: every variant, boot and resume does the same work. */
static bool set_up(struct workload_fixture *fixture, struct error *err)
{
    SCOPED(strlist_release) struct strlist missing = {0};

    if (fixture->basis == BASIS_INSTRUCTIONS)
        return true;
    for (size_t i = 0; i < fixture->case_count; i++) {
        const char *probe = probe_of(&fixture->cases[i]);

        if (!checkpoint_count(fixture->checkpoint, KEY_OPERATIONS, fixture->key, probe))
            strlist_intern(&missing, probe);
    }
    return missing.count == 0 || calibrate(fixture, &missing, err);
}

/* No clock has a say, and there is no lead-in, whose instructions would be counted too. */
static void describe_counted(const struct probe_case *probe, struct trial *out)
{
    const uint32_t operations = COUNTED_INSTRUCTIONS / probe->instructions;

    /* Where a mapping lies changes the instructions for it by an eighth. */
    out->job.fixed_layout = 1;
    strlist_add_all(&out->job.argv, "--no-lead-in", "--operations", NULL);
    strlist_addf(&out->job.argv, "%" PRIu32, (operations + 99) / 100 * 100);
    out->paced_turns = 1;
}

/* A neighbour's load changes within a millisecond, so quick operations take much shorter turns. */
static uint32_t parts_of_a_turn(const struct workload_visit *visit, uint64_t operations)
{
    const struct workload_fixture *fixture = visit->fixture;
    const uint64_t parts = operations / LEAST_IN_A_PART;

    if (fixture->slice_s != 0 || fixture->slots == 1 || fixture->basis != BASIS_HARDWARE ||
        visit->purpose == PURPOSE_COUNTED)
        return 1;
    return parts > MOST_PARTS ? MOST_PARTS : parts ? (uint32_t)parts : 1;
}

static bool describe(struct workload_visit *visit, const struct workload_case *a_case,
                     struct trial *out, struct error *err)
{
    const struct workload_fixture *fixture = visit->fixture;
    const char *probe = probe_of(a_case);

    (void)err;
    describe_worker(fixture, &out->job);
    strlist_add_all(&out->job.argv, probe, "--paced", NULL);
    out->job.timeout_s = fixture->spec->timeout_s;
    if (out->job.timeout_s == 0)
        out->job.timeout_s = SPARE_S + 100 * TURNS * turn_seconds(fixture);
    if (fixture->basis == BASIS_INSTRUCTIONS) {
        describe_counted(a_case->parsed, out);
        return true;
    }

    const uint64_t operations =
        checkpoint_count(fixture->checkpoint, KEY_OPERATIONS, fixture->key, probe);
    const uint32_t parts = parts_of_a_turn(visit, operations);
    strlist_add(&out->job.argv, "--operations");
    strlist_addf(&out->job.argv, "%" PRIu64, operations / parts);
    out->paced_turns = fixture->basis == BASIS_EMULATED ? EMULATED_TURNS : TURNS * parts;
    if (visit->purpose == PURPOSE_COUNTED) {
        strlist_add(&out->job.argv, "--no-lead-in");
        out->paced_turns = COUNTED_TURNS;
    }
    return true;
}

static bool read_trial(struct workload_visit *visit, const struct workload_case *a_case,
                       const struct trial *trial, const struct job_result *result,
                       struct trial_outcome *out, struct error *err)
{
    static const struct metric time = {.name = "time", .unit = "s", .primary = true};

    (void)visit;
    (void)trial;
    if (result->units <= 0)
        return error_set(err, ERROR_FAILED, "probe '%s' reported no work", probe_of(a_case));
    if (result->wall_s <= 0)
        return error_set(err, ERROR_FAILED,
                         "the clock did not advance while probe '%s' ran; try --slice 50ms",
                         probe_of(a_case));
    readings_add(&out->readings, &time, result->wall_s / result->units);
    out->units = result->units;
    return true;
}

const struct workload_ops workload_probes = {
    .name = "probes",
    .summary = "small operations in a tight loop: each mitigation's worst case",
    .unit_of_work = "operation",
    .is_probe_set = true,
    .costs = "time",
    .params = params,
    .param_count = COUNT_OF(params),
    .parsed_size = sizeof(struct probe_case),
    .slicing = SLICING_PACED,
    .budget_s = 20,
    .trials = 1,
    .parse = parse,
    .pace = pace,
    .set_up = set_up,
    .describe = describe,
    .read = read_trial,
};
