/* Coverage of p99 and of a change in it, through the real round loop, stopping rule and analysis.
 * Only the requests' latencies are made up. */
#include "support/test.h"

#include <math.h>
#include <string.h>

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>

#include "analysis/analysis.h"
#include "rounds/rounds.h"
#include "support/results.h"

enum {
    EXPERIMENTS = 1000,
    PILOTS = 21,
    REQUESTS = 500, /* in a trial, so that only 5 lie beyond its own p99 */
    TRUTH_TRIALS = 40000,
    MOST_ROUNDS = 24,
    STEPS = 1024,
    NORMALS = 1 << 14
};

#define LEAST_COVERAGE_PCT 93.0

/* Times are natural logarithms of microseconds. */
static const struct service {
    const char *name;
    double spread;       /* of the usual requests, about 1 ms */
    double visit_spread; /* of an offset that a visit's requests share */
    double stalled;      /* the share of requests that take about 30 ms */
    uint32_t queue;      /* how many requests one stall holds up */
} services[] = {
    {"one hump", 0.5, 0, 0, 1},
    {"an offset for each visit", 0.5, 0.15, 0, 1},
    {"3% in single stalls", 0.3, 0.05, 0.03, 1},
    {"3% in queues of 10", 0.3, 0.05, 0.03, 10},
    /* A run's p99 falls now on one hump, and now on the other. */
    {"0.9% in stalls", 0.3, 0.05, 0.009, 1},
    {"1.1% in stalls", 0.3, 0.05, 0.011, 1},
};

/* What the variant does: to every request's time, and to the share that stalls. */
static const struct change {
    double factor, more_stalled;
} changes[] = {{1.1, 0}, {1, 0.02}};

struct world {
    const struct service *service;
    const struct change *change;
    struct random random;
    struct dataset data;
};

static double normals[NORMALS], step, step_seconds[STEPS];

static double normal(struct world *world)
{
    return normals[random_next(&world->random) % NORMALS];
}

static void draw_trial(struct world *world, uint32_t variant, double *counts)
{
    const struct service *service = world->service;
    const double stalled = service->stalled + variant * world->change->more_stalled;
    const double offset =
        service->visit_spread * normal(world) + variant * log(world->change->factor);

    for (uint32_t i = 0; i < REQUESTS; i += service->queue) {
        const bool stalls = random_fraction(&world->random) < stalled;
        const double middle = offset + (stalls ? log(30000) : log(1000));

        for (uint32_t k = 0; k < service->queue; k++)
            counts[(size_t)((middle + service->spread * normal(world)) / step + 0.5)]++;
    }
}

static struct histogram histogram_of(const double *counts)
{
    struct histogram histogram = {0};

    for (size_t i = 0; i < STEPS; i++) {
        if (counts[i] > 0)
            histogram_add(&histogram, step_seconds[i], counts[i]);
    }
    return histogram;
}

static double true_p99(struct world *world, uint32_t variant)
{
    double counts[STEPS] = {0};

    for (size_t i = 0; i < TRUTH_TRIALS; i++)
        draw_trial(world, variant, counts);
    SCOPED(histogram_release) struct histogram all = histogram_of(counts);
    return histogram_quantile(&all, 0.99);
}

static bool visit(void *context, const struct half_round *half, uint32_t place,
                  struct round_means *means, struct error *err)
{
    struct world *world = context;
    const uint32_t variant = half->variants[place];
    double counts[STEPS] = {0};

    (void)err;
    draw_trial(world, variant, counts);
    SCOPED(histogram_release) struct histogram histogram = histogram_of(counts);
    results_add_histogram(&world->data, "latency_p99", variant, half->round, &histogram);
    round_means_add(means, half->round, 0, variant, histogram_quantile(&histogram, 0.99));
    means->visits++;
    return true;
}

/* Gives the half-width that the stopping rule saw at the end. */
static double run_experiment(struct world *world, uint64_t seed, struct stopping stopping)
{
    SCOPED(round_means_release) struct round_means means = {1, 2};
    struct error err;
    enum stop stopped;

    dataset_release(&world->data);
    world->data.paired = true;
    strlist_add_all(&world->data.variants, "old", "new", NULL);
    world->random = random_stream(seed, 0x99);
    assert_ok(rounds_run(seed, &stopping, &means, visit, world, &stopped, &err));
    return stopping_widest_pct(&stopping, &means);
}

/* One that half of all experiments meet early. */
static double reachable_precision(struct world *world)
{
    double widths[PILOTS];

    for (uint64_t i = 0; i < PILOTS; i++)
        widths[i] =
            run_experiment(world, EXPERIMENTS + i, (struct stopping){.rounds = 12, .family = 1});
    gsl_sort(widths, 1, PILOTS);
    return widths[PILOTS / 2];
}

static bool covers(struct estimate estimate, double truth)
{
    assert_true(estimate.has_interval);
    return estimate.low <= truth && truth <= estimate.high;
}

/* Lowers least[0] to the coverage of the change, and least[1] to that of the variant's level. */
static void simulate(struct world *world, struct stopping stopping, const double *truths,
                     double *least)
{
    double covered[2] = {0};

    for (uint64_t seed = 0; seed < EXPERIMENTS; seed++) {
        SCOPED(analysis_release) struct analysis analysis = {0};

        run_experiment(world, seed, stopping);
        analysis_build(&world->data, &(struct analysis_options){0}, &analysis);
        const struct comparison *comparison = analysis_comparison(&analysis, 0, 1);

        covered[0] += covers(comparison->judgement.cost, 100 * (truths[1] / truths[0] - 1));
        covered[1] += covers(trial_set_level(comparison->variant, 1), truths[1]);
    }
    print_message("%-25s p99 %+7.1f%%, %s: change %.1f%% covered, level %.1f%%\n",
                  world->service->name, 100 * (truths[1] / truths[0] - 1),
                  stopping.rounds ? "5 rounds " : "stopping ", 100 * covered[0] / EXPERIMENTS,
                  100 * covered[1] / EXPERIMENTS);
    for (size_t i = 0; i < 2; i++)
        least[i] = fmin(least[i], 100 * covered[i] / EXPERIMENTS);
}

static void intervals_cover_p99(void **state)
{
    double least[] = {100, 100};

    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        struct world world = {*state, &changes[i], random_stream(0, 0x77)};
        const double truths[] = {true_p99(&world, 0), true_p99(&world, 1)};
        const struct stopping on_precision = {
            .precision_pct = reachable_precision(&world), .family = 1, .most_rounds = MOST_ROUNDS};

        simulate(&world, (struct stopping){.rounds = 5, .family = 1}, truths, least);
        simulate(&world, on_precision, truths, least);
        dataset_release(&world.data);
    }
    assert_true(least[0] >= LEAST_COVERAGE_PCT);
    assert_true(least[1] >= LEAST_COVERAGE_PCT);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(services)];

    step = log1p(HISTOGRAM_STEP_PCT / 100);
    for (size_t i = 0; i < STEPS; i++)
        step_seconds[i] = exp((double)i * step) / 1e6;
    for (size_t i = 0; i < NORMALS; i++)
        normals[i] = gsl_cdf_ugaussian_Pinv(((double)i + 0.5) / NORMALS);
    for (size_t i = 0; i < COUNT_OF(services); i++)
        tests[i] =
            (struct CMUnitTest)cmocka_unit_test_prestate(intervals_cover_p99, (void *)&services[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
