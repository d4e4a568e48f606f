/* Each case's primary metric, and which way is better. */
#include <strings.h>

#include "base/text.h"
#include "import/collection.h"
#include "reader/index.h"
#include "reader/table/naming.h"

/* Beside a rate, a time is most often the run's fixed length. */
#define USUAL_RATES "tps throughput iops logical_reads qps ops score"
#define USUAL_TIMES "wall elapsed real time seconds duration runtime median " MEANS

/* What the samples of one series come to. */
struct extent {
    bool has_samples, is_shared, reaches_zero;
    uint32_t first_variant;
};

struct choice {
    size_t series;
    unsigned rank;
};

static struct extent *measure(const struct dataset *data)
{
    struct extent *extents = mem_new(data->series.count, sizeof *extents);

    for (size_t i = 0; i < data->samples.count; i++) {
        const struct sample *sample = &data->samples.items[i];
        struct extent *extent = &extents[sample->series];

        if (!extent->has_samples)
            extent->first_variant = sample->variant;
        extent->has_samples = true;
        extent->is_shared |= sample->variant != extent->first_variant;
        extent->reaches_zero |= sample->value <= 0;
    }
    return extents;
}

static bool refuse_primary(const struct collection *collection, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};
    SCOPED(buf_release) struct buf list = {0};

    for (size_t i = 0; i < collection->data->series.count && names.count < 40; i++)
        strlist_intern(&names, collection->data->series.items[i].metric.name);
    strlist_join(&list, &names, ", ");
    return error_set(err, ERROR_USAGE, "--primary: there is no metric '%s', only %s",
                     collection->options->primary, buf_str(&list));
}

static unsigned usualness(const struct metric *metric)
{
    if (name_is_among(metric->name, USUAL_RATES))
        return text_equal(metric->name, "qps") ? 2 : 3;
    return name_is_among(metric->name, USUAL_TIMES);
}

static bool choose_primaries(struct collection *collection, const struct extent *extents,
                             struct error *err)
{
    struct dataset *data = collection->data;
    SCOPED(mem_free) struct choice *choices = mem_new(data->cases.count, sizeof *choices);
    SCOPED(index_release) struct index names = {0};
    SCOPED(mem_free) bool *is_compared = mem_new(data->series.count, sizeof(bool));
    const char *primary = collection->options->primary;
    bool found = !primary;

    /* A case that lacks it on one side stays a gap, unless it is compared nowhere at all. */
    for (size_t i = 0; i < data->series.count; i++)
        is_compared[index_intern_text(&names, data->series.items[i].metric.name)] |=
            extents[i].is_shared;

    for (size_t i = 0; i < data->series.count; i++) {
        const struct metric *metric = &data->series.items[i].metric;
        struct choice *choice = &choices[data->series.items[i].case_index];
        const bool wanted = primary && strcasecmp(primary, metric->name) == 0;
        const bool compared = is_compared[index_intern_text(&names, metric->name)];
        const unsigned rank =
            1 + 16U * wanted + 8U * compared + 4U * metric->primary + usualness(metric);

        found |= wanted;
        if (rank > choice->rank)
            *choice = (struct choice){i, rank};
    }
    for (size_t i = 0; i < data->series.count; i++) {
        struct metric *metric = &data->series.items[i].metric;

        metric->primary = choices[data->series.items[i].case_index].series == i;
        metric->can_be_zero = extents[i].reaches_zero || (metric->can_be_zero && !metric->primary);
    }
    return found || refuse_primary(collection, err);
}

/* The report names the cases whose primary metric is missing on one side. */
static void note_lone_metrics(struct collection *collection, const struct extent *extents)
{
    const struct dataset *data = collection->data;
    SCOPED(mem_free) bool *case_is_shared = mem_new(data->cases.count, sizeof(bool));

    for (size_t i = 0; i < data->series.count; i++)
        case_is_shared[data->series.items[i].case_index] |= extents[i].is_shared;
    for (size_t i = 0; i < data->series.count; i++) {
        const struct data_series *series = &data->series.items[i];

        if (!series->metric.primary && extents[i].has_samples && !extents[i].is_shared &&
            case_is_shared[series->case_index])
            warnings_add(&collection->warnings, "one-sided-metric",
                         "In one case or more only %s has %s, which is not compared there",
                         data->variants.items[extents[i].first_variant], series->metric.name);
    }
}

/* The option settles what is unknown. If nothing is, it speaks of the primary metric. */
static bool settle_directions(struct collection *collection, const enum direction_source *sources,
                              struct error *err)
{
    const struct import_options *options = collection->options;
    const struct dataset *data = collection->data;
    bool any_unknown = false, among_primaries[2] = {false, false};

    for (size_t i = 0; i < data->series.count; i++) {
        any_unknown |= sources[i] == DIRECTION_ASSUMED;
        among_primaries[data->series.items[i].metric.better] |=
            data->series.items[i].metric.primary;
    }
    if (options->has_direction && !any_unknown && among_primaries[0] && among_primaries[1])
        return error_set(err, ERROR_USAGE,
                         "the input has both rates and times, and names them; leave out "
                         "--%s-is-better, or give it a column 'better'",
                         options->direction == BETTER_HIGHER ? "higher" : "lower");
    for (size_t i = 0; i < data->series.count; i++) {
        struct metric *metric = &data->series.items[i].metric;
        const bool is_meant = any_unknown ? sources[i] == DIRECTION_ASSUMED : metric->primary;

        if (!is_meant && options->has_direction && sources[i] == DIRECTION_FROM_ROW &&
            metric->better != options->direction) {
            SCOPED(mem_free) char *where = case_describe(data, data->series.items[i].case_index);

            warnings_add(&collection->warnings, "direction-from-name",
                         "By the row's name, %s is better%s, despite the option; a column 'better' "
                         "overrules that",
                         metric->better == BETTER_HIGHER ? "higher" : "lower", where);
        }
        if (!is_meant || (!options->has_direction && !any_unknown))
            continue;
        if (!options->has_direction)
            warnings_add(&collection->warnings,
                         metric->primary ? NOTE_DIRECTION_ASSUMED : "secondary-direction-assumed",
                         "Nothing says whether a higher %s is better or worse. It is read as a "
                         "%s; if it is not, the sign of the cost is wrong. Settle it with "
                         "--lower-is-better or --higher-is-better",
                         metric->name, metric->better == BETTER_HIGHER ? "rate" : "time");
        else if (sources[i] == DIRECTION_STATED && metric->better != options->direction)
            return error_set(
                err, ERROR_USAGE,
                "the input itself says that %s is better when %s; leave out --%s-is-better",
                metric->name, metric->better == BETTER_HIGHER ? "higher" : "lower",
                metric->better == BETTER_HIGHER ? "lower" : "higher");
        else
            metric->better = options->direction;
    }
    return true;
}

bool metrics_settle(struct collection *collection, const enum direction_source *sources,
                    struct error *err)
{
    SCOPED(mem_free) struct extent *extents = measure(collection->data);

    if (collection->data->samples.count == 0)
        return error_set(err, ERROR_USAGE, "every value is a wrapped counter, so none is left");
    if (!choose_primaries(collection, extents, err))
        return false;
    note_lone_metrics(collection, extents);
    return settle_directions(collection, sources, err);
}
