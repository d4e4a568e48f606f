/* Origins and their tracks become the dataset's hosts, cases and series. */
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "import/collection.h"
#include "reader/bounds.h"
#include "reader/index.h"
#include "reader/text/unit.h"

/* Rounds count from 1 in every file, so each file that adds to a case gets a range of its own. */
struct round_range {
    uint32_t file, offset, last;
};

struct assembly {
    struct collection *collection;
    struct dataset *data;
    struct index cases, series;
    VEC(struct round_range) ranges;     /* for each case */
    VEC(enum direction_source) sources; /* for each series */
};

static void assembly_release(struct assembly *assembly)
{
    index_release(&assembly->cases);
    index_release(&assembly->series);
    free(assembly->ranges.items);
    free(assembly->sources.items);
}

char *case_describe(const struct dataset *data, uint32_t case_index)
{
    const struct data_case *a_case = &data->cases.items[case_index];
    struct buf out = {0};

    for (size_t i = 0; i < a_case->params.count; i++)
        buf_printf(&out, "%s%s=%s", i ? ", " : " at ", a_case->params.items[i].key,
                   a_case->params.items[i].value);
    if (data->hosts.count > 1)
        buf_printf(&out, " on %s", data->hosts.items[a_case->host].name);
    return buf_take(&out);
}

static bool place_host(struct assembly *assembly, const struct origin *origin, uint32_t *out,
                       struct error *err)
{
    struct dataset *data = assembly->data;
    /* Runs on hardware that were not made side by side have no more standing than any import. */
    const enum basis basis =
        origin->basis == BASIS_HARDWARE && !data->paired ? BASIS_IMPORTED : origin->basis;

    *out = dataset_host(data, origin->host, basis);
    if (data->hosts.count > MOST_VARIANTS)
        return error_set(err, ERROR_USAGE, "more hosts than the limit of %d", MOST_VARIANTS);
    if (data->hosts.items[*out].basis != basis)
        return error_set(err, ERROR_USAGE,
                         "%s: its basis is '%s', and that of earlier results '%s'; such figures "
                         "cannot be compared",
                         file_of(assembly->collection, origin)->path, basis_name(origin->basis),
                         basis_name(data->hosts.items[*out].basis));
    return true;
}

static void place_state(struct dataset *data, uint32_t host, const struct origin *origin)
{
    struct data_state *state = dataset_state(data, host, origin->variant);

    if (!state->snapshot)
        state->snapshot = text_copy(origin->state->snapshot);
    state->visits += origin->state->visits;
    proofs_merge(&state->proofs, &origin->state->proofs);
}

static bool place_case(struct assembly *assembly, struct origin *origin, struct error *err)
{
    struct dataset *data = assembly->data;
    SCOPED(buf_release) struct buf key = {0};
    uint32_t host;

    if (!place_host(assembly, origin, &host, err))
        return false;
    if (origin->state)
        place_state(data, host, origin);
    origin_case_key(origin, &key);
    origin->case_index = index_intern(&assembly->cases, &key);
    if (origin->case_index == data->cases.count) {
        struct data_case *added = VEC_ADD(&data->cases);

        *added = (struct data_case){host, text_copy(origin->workload), text_copy(origin->title)};
        strmap_merge(&added->params, &origin->params);
        *VEC_ADD(&assembly->ranges) = (struct round_range){.file = origin->file};
    }

    struct round_range *range = &assembly->ranges.items[origin->case_index];
    if (range->file != origin->file)
        *range = (struct round_range){origin->file, range->last, range->last};
    if (origin->last_round > UINT32_MAX - range->offset)
        return error_set(err, ERROR_USAGE, "%s: its round numbers are too large",
                         file_of(assembly->collection, origin)->path);
    origin->round_offset = range->offset;
    if (range->offset + origin->last_round > range->last)
        range->last = range->offset + origin->last_round;
    return true;
}

static bool convert_unit(struct assembly *assembly, const struct origin *origin,
                         struct track *track, struct error *err)
{
    struct metric *metric = &assembly->data->series.items[track->series].metric;
    const struct unit *from = unit_find(track->metric.unit), *to = unit_find(metric->unit);
    const char *path = file_of(assembly->collection, origin)->path;

    track->factor = 1;
    if (strcasecmp(track->metric.unit, metric->unit) == 0 && from == to)
        return true;
    if (from && to && text_equal(from->base, to->base)) {
        track->factor = from->factor / to->factor;
        return true;
    }
    if (*track->metric.unit && *metric->unit)
        return error_set(err, ERROR_USAGE, "%s: %s is in '%s' here, and in '%s' elsewhere", path,
                         metric->name, track->metric.unit, metric->unit);
    warnings_add(&assembly->collection->warnings, "unit-assumed",
                 "Some values of %s have no unit, and are taken to be in %s like the rest",
                 metric->name, *metric->unit ? metric->unit : track->metric.unit);
    if (!*metric->unit) /* so that a third unit is converted */
        text_assign((char **)&metric->unit, track->metric.unit);
    return true;
}

static bool place_track(struct assembly *assembly, const struct origin *origin, struct track *track,
                        struct error *err)
{
    struct dataset *data = assembly->data;
    SCOPED(buf_release) struct buf key = {0};

    key_add_number(&key, origin->case_index);
    key_add(&key, track->metric.name);
    track->series = index_intern(&assembly->series, &key);
    if (track->series == data->series.count) {
        const struct data_series added = {origin->case_index, metric_copy(&track->metric)};

        *VEC_ADD(&data->series) = added;
        *VEC_ADD(&assembly->sources) = track->direction;
    }
    if (data->series.count > MOST_SERIES)
        return error_set(err, ERROR_USAGE,
                         "more metrics times cases than the limit of %d; if a column holds a time "
                         "or a serial number, leave it out with --ignore",
                         MOST_SERIES);

    struct metric *metric = &data->series.items[track->series].metric;
    enum direction_source *source = &assembly->sources.items[track->series];
    if (track->direction == *source && track->metric.better != metric->better)
        return error_set(err, ERROR_USAGE,
                         "%s, line %zu: %s is better when %s here, and the other way elsewhere",
                         file_of(assembly->collection, origin)->path, origin->line, metric->name,
                         track->metric.better == BETTER_HIGHER ? "higher" : "lower");
    if (track->direction > *source) {
        *source = track->direction;
        metric->better = track->metric.better;
    }
    metric->primary |= track->metric.primary;
    metric->can_be_zero |= track->metric.can_be_zero;
    metric->resolution_pct = fmax(metric->resolution_pct, track->metric.resolution_pct);
    return convert_unit(assembly, origin, track, err);
}

/* A round pairs the variants only if one file has them all. */
static bool is_paired(const struct collection *collection)
{
    bool meets = collection->data->variants.count == 1;

    EACH_ORIGIN (origin, collection) {
        if (!origin->paired)
            return false;
        meets |= origin > collection->origins.items && origin[-1].file == origin->file &&
                 origin[-1].variant != origin->variant;
    }
    return meets;
}

bool assemble_dataset(struct collection *collection, struct error *err)
{
    struct dataset *data = collection->data;
    SCOPED(assembly_release) struct assembly assembly = {collection, data};

    data->paired = is_paired(collection);
    EACH_ORIGIN (origin, collection) {
        if (origin->tracks.count > 0 && !place_case(&assembly, origin, err))
            return false;
        for (size_t i = 0; i < origin->tracks.count; i++) {
            if (!place_track(&assembly, origin, &origin->tracks.items[i], err))
                return false;
        }
    }
    for (size_t i = 0; i < data->samples.count; i++) {
        struct sample *sample = &data->samples.items[i];
        const struct origin *origin = &collection->origins.items[sample->variant];
        const struct track *track = &origin->tracks.items[sample->series];

        sample->value *= track->factor;
        sample->series = track->series;
        sample->variant = origin->variant;
        sample->round += sample->round ? origin->round_offset : 0;
    }
    audit_values(collection);
    return metrics_settle(collection, assembly.sources.items, err);
}
