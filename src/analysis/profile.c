#include "analysis/profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <gsl/gsl_statistics_double.h>

#include "base/text.h"
#include "kernel/symbols.h"

/* Counts can repeat exactly, and yet differ by a timer tick. Of the baseline's total. */
static const double least_share = 0.0002;

/* One variant in one case: a row for each function, and a column for each replicate. */
struct matrix {
    double *cells;
    uint32_t *trials; /* by replicate */
};

struct pairing {
    const struct dataset *data;
    uint32_t first, count; /* the case's functions */
    size_t columns;
    size_t siblings;        /* profiles whose intervals hold jointly */
    struct matrix sides[2]; /* the baseline, and the variant */
};

static void pairing_release(struct pairing *pairing)
{
    for (size_t side = 0; side < 2; side++) {
        free(pairing->sides[side].cells);
        free(pairing->sides[side].trials);
    }
}

static bool is_user(const struct pairing *pairing, uint32_t row)
{
    return text_equal(pairing->data->functions.items[pairing->first + row].name, FUNCTION_USER);
}

static void fill(const struct pairing *pairing, uint32_t variant, struct matrix *out)
{
    out->cells = mem_new(pairing->count * pairing->columns, sizeof *out->cells);
    out->trials = mem_new(pairing->columns, sizeof *out->trials);
    for (size_t i = 0; i < pairing->data->function_samples.count; i++) {
        const struct function_sample *sample = &pairing->data->function_samples.items[i];
        const uint32_t row = sample->function - pairing->first;

        if (sample->variant != variant || row >= pairing->count)
            continue;
        out->cells[row * pairing->columns + sample->replicate] += sample->value;
        out->trials[sample->replicate] += is_user(pairing, row);
    }
}

/* Turns sums into means, and moves the replicates that both sides have to the front. */
static size_t keep_pairs(struct pairing *pairing)
{
    size_t kept = 0;

    for (size_t column = 0; column < pairing->columns; column++) {
        if (!pairing->sides[0].trials[column] || !pairing->sides[1].trials[column])
            continue;
        for (struct matrix *side = pairing->sides; side < pairing->sides + 2; side++) {
            for (size_t row = 0; row < pairing->count; row++) {
                double *cells = &side->cells[row * pairing->columns];

                cells[kept] = cells[column] / side->trials[column];
            }
        }
        kept++;
    }
    return kept;
}

static struct profile_row compare(const char *name, const double *baseline, const double *variant,
                                  size_t count)
{
    return (struct profile_row){
        name, gsl_stats_mean(baseline, 1, count), gsl_stats_mean(variant, 1, count),
        estimate_difference(&(struct sides){baseline, variant, count, count, true})};
}

static struct profile_row compare_totals(const struct pairing *pairing, size_t count, bool of_user)
{
    SCOPED(mem_free) double *sums = mem_new(2 * count, sizeof *sums);

    for (uint32_t row = 0; row < pairing->count; row++) {
        for (size_t i = 0; is_user(pairing, row) == of_user && i < 2 * count; i++)
            sums[i] += pairing->sides[i / count].cells[row * pairing->columns + i % count];
    }
    return compare(of_user ? "user" : "kernel", sums, sums + count, count);
}

static int by_size(const void *left, const void *right)
{
    const struct profile_row *a = left, *b = right;
    const double lead = fabs(b->difference.value) - fabs(a->difference.value);

    return lead != 0 ? (lead > 0) - (lead < 0) : strcmp(a->name, b->name);
}

/* The candidates are picked by their level, which says nothing of their difference. */
static void name_functions(const struct pairing *pairing, struct profile *out)
{
    const double least = least_share * (out->kernel.baseline + out->user.baseline);
    size_t named = 0;

    for (uint32_t row = 0; row < pairing->count; row++) {
        const struct profile_row one =
            compare(pairing->data->functions.items[pairing->first + row].name,
                    &pairing->sides[0].cells[row * pairing->columns],
                    &pairing->sides[1].cells[row * pairing->columns], out->replicates);

        if (!is_user(pairing, row) && one.baseline + one.variant > least)
            *VEC_ADD(&out->functions) = one;
    }
    const double t =
        estimate_critical_t((double)out->replicates - 1, out->functions.count * pairing->siblings);
    for (size_t i = 0; i < out->functions.count; i++) {
        struct profile_row one = out->functions.items[i];
        const double reach = t * one.difference.error;

        one.difference.low = one.difference.value - reach;
        one.difference.high = one.difference.value + reach;
        if (one.difference.has_interval && fabs(one.difference.value) > fmax(reach, least))
            out->functions.items[named++] = one;
    }
    out->functions.count = named;
    if (named)
        qsort(out->functions.items, named, sizeof *out->functions.items, by_size);
}

static void add_profile(struct pairing place, uint32_t baseline, uint32_t variant,
                        struct profiles *out)
{
    SCOPED(pairing_release) struct pairing pairing = place;
    struct profile profile = {place.data->functions.items[place.first].case_index, variant};

    fill(&pairing, baseline, &pairing.sides[0]);
    fill(&pairing, variant, &pairing.sides[1]);
    profile.replicates = keep_pairs(&pairing);
    if (profile.replicates == 0)
        return;
    profile.kernel = compare_totals(&pairing, profile.replicates, false);
    profile.user = compare_totals(&pairing, profile.replicates, true);
    name_functions(&pairing, &profile);
    *VEC_ADD(out) = profile;
}

void profiles_build(const struct dataset *data, uint32_t baseline, struct profiles *out)
{
    const struct data_function *functions = data->functions.items;
    struct pairing place = {data};

    for (size_t i = 0; i < data->functions.count; i++) {
        if (i == 0 || functions[i].case_index != functions[i - 1].case_index)
            place.siblings += data->variants.count - 1;
    }
    for (size_t i = 0; i < data->function_samples.count; i++) {
        if (data->function_samples.items[i].replicate >= place.columns)
            place.columns = data->function_samples.items[i].replicate + 1;
    }
    for (; place.first < data->functions.count; place.first += place.count) {
        place.count = 1;
        while (place.first + place.count < data->functions.count &&
               functions[place.first + place.count].case_index == functions[place.first].case_index)
            place.count++;
        for (uint32_t variant = 0; variant < data->variants.count; variant++) {
            if (variant != baseline)
                add_profile(place, baseline, variant, out);
        }
    }
}

void profiles_release(struct profiles *profiles)
{
    for (size_t i = 0; i < profiles->count; i++)
        free(profiles->items[i].functions.items);
    free(profiles->items);
    *profiles = (struct profiles){0};
}
