/* Values that cannot be measurements, and values that were most likely pasted twice. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import/collection.h"

/* A wrapped counter that was divided by a time is smaller than 2^63, but still dwarfs the rest. */
#define SCALED_WRAP_LEAST 1e13
#define SCALED_WRAP_RATIO 1e6
/* An exact tie is reported where chance would give fewer than this many. */
#define CHANCE_TIES 0.01
/* A few runs that lie this far apart; among many, some are bound to be stalls. */
#define MIXTURE_RATIO 5
#define MIXTURE_MOST_RUNS 100

struct spoilt {
    struct sample example;
    size_t count;
};

static void report_spoilt(struct collection *collection, const struct spoilt *spoilt, bool left_out)
{
    const struct dataset *data = collection->data;
    const struct data_series *series = &data->series.items[spoilt->example.series];
    SCOPED(mem_free) char *where = case_describe(data, series->case_index);

    warnings_add(
        &collection->warnings, left_out ? "wrapped-counter" : "suspect-value",
        "%s has %zu value%s %s, such as %s=%.4g%s: %s",
        data->variants.items[spoilt->example.variant], spoilt->count, spoilt->count == 1 ? "" : "s",
        left_out ? "that only a wrapped counter gives" : "just under 2^32 and far above the rest",
        series->metric.name, spoilt->example.value, where,
        left_out ? "left out" : "kept, but perhaps a wrapped counter");
}

void audit_values(struct collection *collection)
{
    struct dataset *data = collection->data;
    /* The least size above zero in each series; and for each variant, those kept and left out. */
    SCOPED(mem_free) double *floors = mem_new(data->series.count, sizeof *floors);
    SCOPED(mem_free) struct spoilt *found = mem_new(2 * data->variants.count, sizeof *found);
    size_t kept = 0;

    for (size_t i = 0; i < data->samples.count; i++) {
        const double size = fabs(data->samples.items[i].value);
        double *least = &floors[data->samples.items[i].series];

        if (size > 0 && (*least == 0 || size < *least))
            *least = size;
    }
    for (size_t i = 0; i < data->samples.count; i++) {
        const struct sample sample = data->samples.items[i];
        const double size = fabs(sample.value), ratio = size / floors[sample.series];
        const bool wrapped = number_is_wrapped(sample.value) ||
                             (size >= SCALED_WRAP_LEAST && ratio > SCALED_WRAP_RATIO);
        struct spoilt *spoilt = &found[2 * sample.variant + wrapped];

        if ((wrapped || (size < 0x1p32 && size > 0.99 * 0x1p32 && ratio > 1000)) &&
            !spoilt->count++)
            spoilt->example = sample;
        if (!wrapped)
            data->samples.items[kept++] = sample;
    }
    data->samples.count = kept;
    for (size_t i = 0; i < 2 * data->variants.count; i++) {
        if (found[i].count > 0)
            report_spoilt(collection, &found[i], i % 2);
    }
}

struct point {
    double value;
    uint32_t series, variant;
};

static int compare_points(const void *left, const void *right)
{
    const struct point *a = left, *b = right;

    if (a->series != b->series)
        return a->series < b->series ? -1 : 1;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->variant > b->variant) - (a->variant < b->variant);
}

/* The worth of its last digit that is not zero. */
static double step_of(double value)
{
    char text[32];

    snprintf(text, sizeof text, "%.13e", fabs(value));

    const char *exponent = strchr(text, 'e'), *last = exponent - 1;
    while (*last == '0')
        last--;
    return pow(10, (double)(strtol(exponent + 1, NULL, 10) - (last - text - 1)));
}

static void report_tie(struct collection *collection, const struct point *tie, bool is_whole)
{
    const struct dataset *data = collection->data;
    const struct data_series *series = &data->series.items[tie->series];
    const char *first = data->variants.items[tie[0].variant];
    const char *second = data->variants.items[tie[1].variant];
    SCOPED(mem_free) char *where = case_describe(data, series->case_index);

    if (is_whole)
        warnings_add(&collection->warnings, "duplicate-value",
                     "%s and %s have the very same values of %s%s: one may be a copy of the other",
                     first, second, series->metric.name, where);
    else if (tie[0].variant != tie[1].variant)
        warnings_add(&collection->warnings, "duplicate-value",
                     "The same %s, %.15g, stands under both %s and %s%s: one run may have been "
                     "pasted twice",
                     series->metric.name, tie->value, first, second, where);
    else
        warnings_add(
            &collection->warnings, "repeated-value",
            "The same %s, %.15g, stands twice under %s%s: if that is one run, the interval "
            "is too narrow",
            series->metric.name, tie->value, first, where);
}

/* Variants with the same values have the same sum of their hashes. */
static bool report_copies(struct collection *collection, const struct point *points, size_t count)
{
    const size_t variants = collection->data->variants.count;
    SCOPED(mem_free) uint64_t *sums = mem_new(variants, sizeof *sums);
    bool found = false;

    for (size_t i = 0; i < count; i++) {
        uint64_t bits;

        memcpy(&bits, &points[i].value, sizeof bits);
        for (int round = 0; round < 2; round++)
            bits = (bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15);
        sums[points[i].variant] += bits ^ bits >> 29;
    }
    for (uint32_t a = 0; a < variants && !found; a++) {
        for (uint32_t b = a + 1; sums[a] && b < variants && !found; b++) {
            const struct point pair[] = {{0, points->series, a}, {0, points->series, b}};

            found = sums[a] == sums[b];
            if (found)
                report_tie(collection, pair, true);
        }
    }
    return found;
}

/* Coarse figures tie all the time; those with many digits hardly ever. */
static void report_ties(struct collection *collection, const struct point *points, size_t count)
{
    const double middle_half = points[count * 3 / 4].value - points[count / 4].value;
    const double pairs = (double)count * (double)(count - 1) / 2;

    if (count >= 6 && points[0].value != points[count - 1].value &&
        report_copies(collection, points, count))
        return;
    for (size_t i = 0; i + 1 < count; i++) {
        const double value = points[i].value;
        const double spread = count < 8 ? fmax(middle_half, fabs(value) / 100) : middle_half;

        if (value != points[i + 1].value || value == 0 || pairs * 1e-14 * fabs(value) > spread)
            continue;
        if (i > 0 && value == points[i - 1].value && points[i].variant == points[i + 1].variant)
            continue;
        if (pairs * step_of(value) < CHANCE_TIES * spread)
            report_tie(collection, &points[i], false);
    }
}

/* Appended logs do not always say that the test changed between them. */
static void report_mixture(struct collection *collection, const struct point *points, size_t count)
{
    const struct dataset *data = collection->data;
    const struct data_series *series = &data->series.items[points->series];

    for (size_t low = 0; count <= MIXTURE_MOST_RUNS && low < count; low++) {
        for (size_t high = count - 1;
             points[low].value > 0 && points[high].value > MIXTURE_RATIO * points[low].value;
             high--) {
            if (points[high].variant != points[low].variant)
                continue;

            SCOPED(mem_free) char *where = case_describe(data, series->case_index);
            warnings_add(&collection->warnings, "mixed-runs",
                         "Under %s, %s%s ranges from %.6g to %.6g: check that these runs are "
                         "repeats of one test",
                         data->variants.items[points[low].variant], series->metric.name, where,
                         points[low].value, points[high].value);
            return;
        }
    }
}

void audit_runs(struct collection *collection)
{
    const struct dataset *data = collection->data;
    VEC(struct point) points = {0};

    for (size_t i = 0; i < data->samples.count; i++) {
        const struct sample *sample = &data->samples.items[i];
        const struct data_series *series = &data->series.items[sample->series];
        const enum basis basis =
            data->hosts.items[data->cases.items[series->case_index].host].basis;

        if (series->metric.primary && basis == BASIS_IMPORTED)
            *VEC_ADD(&points) = (struct point){sample->value, sample->series, sample->variant};
    }
    if (points.count > 0)
        qsort(points.items, points.count, sizeof *points.items, compare_points);
    for (size_t first = 0, end = 0; first < points.count; first = end) {
        while (end < points.count && points.items[end].series == points.items[first].series)
            end++;
        report_ties(collection, points.items + first, end - first);
        report_mixture(collection, points.items + first, end - first);
    }
    free(points.items);
}
