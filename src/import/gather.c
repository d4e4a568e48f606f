#include "import/gather.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "reader/bounds.h"
#include "store/store.h"

static const char *path_of(const struct gatherer *gatherer)
{
    return gatherer->collection->files.items[gatherer->file].path;
}

/* The CSV report keeps only the outcome of the proofs. */
static struct data_state *state_from_export(const struct run *run)
{
    SCOPED(strlist_release) struct strlist unseen = {0};

    if (!run->verification || !*run->verification)
        return NULL;

    struct data_state *state = mem_new(1, sizeof *state);
    if (!text_equal(run->verification, "verified"))
        proofs_add(&state->proofs, "its setting", "", "expect", "", "the CSV file says so", false);
    strlist_split(&unseen, run->unseen ? run->unseen : "", " ");
    for (size_t i = 0; i < unseen.count && i < MOST_METRICS; i++)
        proofs_add(&state->proofs, unseen.items[i], "changed", "expect", "", "the CSV file says so",
                   true);
    return state;
}

static void doubts_from_export(struct gatherer *gatherer, const struct run *run)
{
    SCOPED(strlist_release) struct strlist codes = {0};

    strlist_split(&codes, run->gate_doubts ? run->gate_doubts : "", " ");
    for (size_t i = 0; i < codes.count && i < MOST_METRICS; i++)
        warnings_add(&gatherer->collection->warnings, codes.items[i],
                     "%s: the report that wrote it had the warning %s", path_of(gatherer),
                     codes.items[i]);
}

static struct origin *find_origin(struct gatherer *gatherer, const struct run *run)
{
    struct collection *collection = gatherer->collection;
    const char *parts[] = {run->label, run->host, run->workload, run->title};

    buf_truncate(&gatherer->key, 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key_add(&gatherer->key, parts[i]);
    key_add_number(&gatherer->key, run->basis);
    key_add_map(&gatherer->key, &run->params);

    const size_t number = gatherer->first_origin + index_intern(&gatherer->origins, &gatherer->key);
    if (number < collection->origins.count)
        return &collection->origins.items[number];

    struct origin *origin = VEC_ADD(&collection->origins);
    *origin = (struct origin){
        .file = gatherer->file,
        .line = run->line,
        .label = text_copy(run->label),
        .label_kind = run->label_kind,
        .host = text_copy(run->host ? run->host : ""),
        .workload = text_copy(run->workload ? run->workload : ""),
        .title = text_copy(run->title ? run->title : ""),
        .basis = run->basis,
        .paired = true,
        .state = state_from_export(run),
    };
    strmap_merge(&origin->params, &run->params);
    doubts_from_export(gatherer, run);
    return origin;
}

static uint32_t find_track(struct origin *origin, const struct metric *metric,
                           enum direction_source direction)
{
    for (uint32_t i = 0; i < origin->tracks.count; i++) {
        struct metric *known = &origin->tracks.items[i].metric;

        if (text_equal(known->name, metric->name) && text_equal(known->unit, metric->unit) &&
            known->better == metric->better && origin->tracks.items[i].direction == direction) {
            known->primary |= metric->primary;
            known->resolution_pct = fmax(known->resolution_pct, metric->resolution_pct);
            return i;
        }
    }
    const struct track fresh = {metric_copy(metric), direction};
    *VEC_ADD(&origin->tracks) = fresh;
    return (uint32_t)origin->tracks.count - 1;
}

static bool over_limit(size_t line, const char *what, int limit, struct error *err)
{
    return error_set(err, ERROR_USAGE, "line %zu: more %s than the limit of %d", line, what, limit);
}

static bool take(struct sink *sink, const struct run *run, struct error *err)
{
    struct gatherer *gatherer = (struct gatherer *)sink;
    struct collection *collection = gatherer->collection;
    struct origin *origin = find_origin(gatherer, run);

    if (collection->origins.count > MOST_FILES)
        return over_limit(run->line, "distinct cases and variants", MOST_FILES, err);
    if (run->readings.count == 0)
        return true;
    origin->paired &= run->paired;
    origin->last_round = run->round > origin->last_round ? run->round : origin->last_round;
    for (size_t i = 0; i < run->readings.count; i++) {
        const struct reading *reading = &run->readings.items[i];
        const struct sample sample = {
            .value = reading->value,
            .series = find_track(origin, &reading->metric, run->direction),
            .round = run->round,
            .trial = run->trial,
            .variant = (uint32_t)(origin - collection->origins.items),
        };

        if (origin->tracks.count > MOST_METRICS)
            return over_limit(run->line, "metrics", MOST_METRICS, err);
        if (collection->data->samples.count >= MOST_SAMPLES)
            return over_limit(run->line, "values", MOST_SAMPLES, err);
        *VEC_ADD(&collection->data->samples) = sample;
    }
    collection->files.items[gatherer->file].has_runs = true;
    collection->files.items[gatherer->file].is_own |= run->basis != BASIS_IMPORTED;
    return true;
}

static void reject(struct sink *sink, size_t line, const char *reason)
{
    struct gatherer *gatherer = (struct gatherer *)sink;

    gatherer->rejected++;
    warnings_add(&gatherer->collection->warnings, "aborted-run",
                 "%s: the run at line %zu is left out: %s", path_of(gatherer), line, reason);
}

static void warn(struct sink *sink, const char *code, const char *message)
{
    struct gatherer *gatherer = (struct gatherer *)sink;

    warnings_add(&gatherer->collection->warnings, code, "%s: %s", path_of(gatherer), message);
}

void gatherer_start(struct gatherer *out, struct collection *collection, uint32_t file)
{
    const struct import_options *options = collection->options;

    *out = (struct gatherer){
        .sink = {take, reject, warn, &out->table, options->primary, options->decimal},
        .table = {options->by, options->ignore, options->variant_column, options->decimal,
                  options->separator, options->format || options->separator, &collection->named},
        .collection = collection,
        .file = file,
        .first_origin = (uint32_t)collection->origins.count,
    };
}

void gatherer_release(struct gatherer *gatherer)
{
    index_release(&gatherer->origins);
    buf_release(&gatherer->key);
}

/* The variants of one file differ in their settings, so with several, only the machine's state
 * speaks for the file as a whole. */
static void keep_states(struct gatherer *gatherer, const struct dataset *results)
{
    for (size_t k = 0; k < results->states.count; k++) {
        const struct data_state *state = &results->states.items[k];

        for (size_t i = gatherer->first_origin; i < gatherer->collection->origins.count; i++) {
            struct origin *origin = &gatherer->collection->origins.items[i];

            if (!text_equal(origin->label, results->variants.items[state->variant]) ||
                !text_equal(origin->host, results->hosts.items[state->host].name) || origin->state)
                continue;
            origin->state = mem_new(1, sizeof *origin->state);
            origin->state->snapshot = text_copy(state->snapshot);
            origin->state->visits = state->visits;
            for (size_t p = 0; p < state->proofs.count; p++) {
                const struct proof *proof = &state->proofs.items[p];

                if (results->variants.count == 1 || !proof->verified)
                    proofs_add(&origin->state->proofs, proof->subject, proof->wanted, proof->via,
                               proof->action, proof->evidence, proof->verified);
            }
            break;
        }
    }
}

/* Trials ran in random order, and a report should list the cases as the experiment does. */
static int compare_samples(const void *left, const void *right, void *context)
{
    const struct dataset *results = context;
    const struct sample *a = left, *b = right;
    const uint32_t keys[][2] = {
        {results->series.items[a->series].case_index, results->series.items[b->series].case_index},
        {a->variant, b->variant},
        {a->series, b->series},
        {a->round, b->round},
        {a->trial, b->trial},
    };

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return 0;
}

bool gather_results(struct gatherer *gatherer, const char *path, struct error *err)
{
    SCOPED(dataset_release) struct dataset results = {0};

    if (!store_load(path, &results, err))
        return false;
    if (results.samples.count > 0)
        qsort_r(results.samples.items, results.samples.count, sizeof *results.samples.items,
                compare_samples, &results);
    for (size_t i = 0; i < results.samples.count; i++) {
        const struct sample *sample = &results.samples.items[i];
        const struct data_series *series = &results.series.items[sample->series];
        const struct data_case *a_case = &results.cases.items[series->case_index];
        struct reading reading = {series->metric, sample->value};
        /* It borrows all of this, and is not released. */
        const struct run run = {
            .label = results.variants.items[sample->variant],
            .label_kind = "setting",
            .host = results.hosts.items[a_case->host].name,
            .workload = a_case->workload,
            .title = a_case->title,
            .basis = results.hosts.items[a_case->host].basis,
            .params = a_case->params,
            .readings = {&reading, 1, 1},
            .direction = DIRECTION_STATED,
            .round = sample->round,
            .trial = sample->trial,
            .paired = results.paired,
        };

        if (!take(&gatherer->sink, &run, err))
            return false;
    }
    for (size_t i = 0; i < results.notes.count; i++)
        warn(&gatherer->sink, results.notes.items[i].code, results.notes.items[i].message);
    for (size_t i = 0; i < results.hosts.count; i++) {
        if (!strmap_get(&results.hosts.items[i].facts, HOST_FACT_STOP))
            warn(&gatherer->sink, "unfinished-file",
                 "its run is unfinished; `ktoll resume` ends it");
    }
    keep_states(gatherer, &results);
    return true;
}
