/* Fills in a report's headline. */
#include <math.h>
#include <stdlib.h>

#include "analysis/case_set.h"
#include "report/model.h"

/* Up to this many variants of one case, a sentence for each is the shortest answer. */
enum { MOST_WITHOUT = 3 };

static bool counts(const struct report *report, const struct comparison *one)
{
    return one->primary && !shares_speak_for(report, one->variant->variant);
}

static bool is_needed(const struct report *report)
{
    const struct analysis *analysis = &report->analysis;
    const struct comparison *first = NULL;
    size_t results = 0;

    for (size_t i = 0; i < analysis->comparisons.count; i++) {
        const struct comparison *one = &analysis->comparisons.items[i];

        if (!counts(report, one))
            continue;
        first = first ? first : one;
        if (++results > MOST_WITHOUT || one->baseline != first->baseline)
            return true;
    }
    return false;
}

static double size_of(const struct comparison *one)
{
    return one->judgement.cost.defined ? one->judgement.cost.value : -INFINITY;
}

static bool is_worse(const struct comparison *one, const struct comparison *worst)
{
    const enum verdict verdict = one->judgement.verdict;

    if (verdict != VERDICT_SLOWER && verdict != VERDICT_UNREPLICATED)
        return false;
    if (!worst)
        return true;
    return verdict == worst->judgement.verdict ? size_of(one) > size_of(worst)
                                               : verdict == VERDICT_SLOWER;
}

static int descending(double a, double b)
{
    return (a < b) - (a > b);
}

static int by_reach(const void *left, const void *right)
{
    const struct comparison *a = *(const struct comparison *const *)left;
    const struct comparison *b = *(const struct comparison *const *)right;
    const struct estimate *x = &a->judgement.cost, *y = &b->judgement.cost;
    const int order =
        descending(x->has_interval ? x->high : INFINITY, y->has_interval ? y->high : INFINITY);
    const int size = descending(size_of(a), size_of(b));

    return order ? order : size ? size : (a > b) - (a < b);
}

static void take_in(struct headline *out, const struct comparison *one)
{
    const struct judgement *judgement = &one->judgement;

    out->results++;
    out->verdicts[judgement->verdict]++;
    if (is_worse(one, out->worst))
        out->worst = one;
    if (judgement->verdict == VERDICT_INCONCLUSIVE || judgement->verdict == VERDICT_UNREPLICATED)
        *VEC_ADD(&out->undecided) = one;
    if (!out->ceiling || judgement->cost.high > out->ceiling->judgement.cost.high)
        out->ceiling = one;
    if (!out->floor || judgement->cost.low > out->floor->judgement.cost.low)
        out->floor = one;
}

static int by_cost(const void *left, const void *right)
{
    const struct total *a = left, *b = right;
    const int order = descending(a->overall.judgement.cost.value, b->overall.judgement.cost.value);

    if (order)
        return order;
    return a->host != b->host ? descending(b->host, a->host) : descending(b->variant, a->variant);
}

static void add_totals(const struct report *report, struct headline *out)
{
    const struct dataset *data = report->data;
    const size_t family = data->hosts.count * (data->variants.count - 1);

    for (uint32_t host = 0; host < data->hosts.count; host++) {
        for (uint32_t variant = 0; variant < data->variants.count; variant++) {
            const struct overall overall =
                overall_of_host(&report->analysis, host, variant, family);

            if (overall.cases && !shares_speak_for(report, variant))
                *VEC_ADD(&out->totals) = (struct total){host, variant, overall};
        }
    }
    if (out->totals.count)
        qsort(out->totals.items, out->totals.count, sizeof *out->totals.items, by_cost);
}

void report_sum_up(struct report *report)
{
    const struct analysis *analysis = &report->analysis;
    struct headline *out = &report->headline;
    bool is_bounded = analysis->gaps.count == 0;

    if (!is_needed(report))
        return;
    for (size_t i = 0; i < analysis->comparisons.count; i++) {
        const struct comparison *one = &analysis->comparisons.items[i];

        if (!counts(report, one))
            continue;
        take_in(out, one);
        is_bounded = is_bounded && one->judgement.cost.has_interval;
        out->has_probes = out->has_probes || report_case(report, one->variant)->is_probe;
    }
    if (!is_bounded)
        out->ceiling = out->floor = NULL;
    if (out->undecided.count)
        qsort(out->undecided.items, out->undecided.count, sizeof(const struct comparison *),
              by_reach);
    add_totals(report, out);
}

void headline_release(struct headline *headline)
{
    free(headline->undecided.items);
    free(headline->totals.items);
    *headline = (struct headline){0};
}
