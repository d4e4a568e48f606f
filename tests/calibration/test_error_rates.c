/* False alarms and coverage over many simulated experiments, through the real round loop, stopping
 * rule and estimator. Only the timings are made up, or replayed from a recording. */
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>

#include "analysis/estimate.h"
#include "base/file.h"
#include "model/dataset.h"
#include "rounds/rounds.h"

enum {
    EXPERIMENTS = 10000,
    PILOTS = 101,
    PILOT_ROUNDS = 16,
    BUDGET_ROUNDS = 40,
    NORMALS = 1 << 16,
    MOST_LAYOUTS = 12
};

#define MOST_FALSE_ALARMS_PCT 6.0
#define LEAST_COVERAGE_PCT 93.0

struct machine;

struct noise {
    const char *name;
    /* The time of the next trial, about 1 on average. */
    double (*draw)(struct machine *machine);
    const char *recording; /* in the public data set, or NULL */
};

struct design {
    uint32_t cases, variants;
    double cost;         /* of every variant but the baseline */
    double stall_chance; /* above 0: the whole cost comes in stalls this rare */
    uint32_t rounds;     /* 0: stop on precision, or on the budget */
    uint32_t layouts;    /* of each variant, each with an offset of its own */
    bool hides_layouts;  /* from the stopping rule and the interval */
};

struct machine {
    const struct noise *noise;
    const struct design *design;
    struct random random;
    VEC(double) recorded;
    size_t next;
    double level;        /* of drift or of a burst */
    double visit_offset; /* drawn anew for each visit */
    double layout_offsets[2][MOST_LAYOUTS];
};

/* A table, since the largest design draws a hundred million of them. */
static double normals[NORMALS];

static double normal(struct machine *machine)
{
    return normals[random_next(&machine->random) % NORMALS];
}

static bool happens(struct machine *machine, double chance)
{
    return random_fraction(&machine->random) < chance;
}

static double replayed(struct machine *machine)
{
    machine->next = (machine->next + 1) % machine->recorded.count;
    return machine->recorded.items[machine->next];
}

/* A slow wander, on top of a steady warming. */
static double drift(struct machine *machine)
{
    machine->level += 0.004 * normal(machine) - 0.001 * machine->level + 0.0003;
    return fmax(0.2, 1 + machine->level + 0.01 * normal(machine));
}

/* A neighbour slows everything by half, for ten trials or so at a time. */
static double bursts(struct machine *machine)
{
    if (happens(machine, machine->level > 0 ? 0.1 : 0.02))
        machine->level = 0.5 - machine->level;
    return 1 + machine->level + 0.02 * normal(machine);
}

/* Pareto delays of shape 2, which have no finite variance. */
static double heavy_tails(struct machine *machine)
{
    return 0.9 + 0.05 / sqrt(1 - random_fraction(&machine->random));
}

/* As a boot or a memory layout gives: far larger than the noise within the visit. */
static double visit_offsets(struct machine *machine)
{
    return 1 + 0.05 * machine->visit_offset + 0.005 * normal(machine);
}

static const struct noise noises[] = {
    {"recorded gzip", replayed, "noise/gzip.txt"},
    {"recorded gcc", replayed, "noise/gcc.txt"},
    {"drift", drift},
    {"bursts", bursts},
    {"heavy tails", heavy_tails},
    {"visit offsets", visit_offsets},
};

static void load_recording(struct machine *machine)
{
    SCOPED(mem_free) char *path = test_data_path(machine->noise->recording);
    SCOPED(buf_release) struct buf text = {0};
    struct error err;
    double sum = 0;

    assert_ok(file_read(path, 1 << 20, &text, &err));
    for (char *at = text.data, *end;; at = end) {
        const double seconds = strtod(at, &end);

        if (end == at)
            break;
        *VEC_ADD(&machine->recorded) = seconds;
        sum += seconds;
    }
    assert_true(machine->recorded.count > 1000);
    for (size_t i = 0; i < machine->recorded.count; i++)
        machine->recorded.items[i] *= (double)machine->recorded.count / sum;
}

static double slowdown(struct machine *machine)
{
    const struct design *design = machine->design;

    if (design->stall_chance == 0)
        return 1 + design->cost;
    return happens(machine, design->stall_chance) ? 1 + design->cost / design->stall_chance : 1;
}

static bool visit(void *context, const struct half_round *half, uint32_t place,
                  struct round_means *means, struct error *err)
{
    struct machine *machine = context;
    const uint32_t variant = half->variants[place];
    static uint32_t order[64];

    (void)err;
    if (place == 0)
        schedule_order(half, 1, order, means->cases);
    machine->visit_offset = normal(machine);
    const uint32_t layouts = machine->design->layouts;
    const double layout =
        layouts ? 1 + machine->layout_offsets[variant][layout_of_round(half->round, layouts)] : 1;
    for (size_t i = 0; i < means->cases; i++) {
        const double seconds =
            layout * machine->noise->draw(machine) * (variant ? slowdown(machine) : 1);

        round_means_add(means, half->round, order[i], variant, seconds);
        means->seconds += seconds;
    }
    means->visits++;
    return true;
}

static enum stop run_experiment(struct machine *machine, uint64_t seed, struct stopping *stopping,
                                struct round_means *means)
{
    const struct design *design = machine->design;
    struct error err;
    enum stop stopped;

    *means = (struct round_means){design->cases, design->variants};
    stopping->family = (size_t)design->cases * (design->variants - 1);
    machine->random = random_stream(seed, 0xca11b);
    machine->level = 0;
    machine->next = (size_t)(random_next(&machine->random) >> 8);
    stopping->layouts = design->hides_layouts ? 0 : design->layouts;
    for (size_t i = 0; i < 2 * (size_t)design->layouts; i++)
        machine->layout_offsets[i % 2][i / 2] = 0.02 * normal(machine);
    assert_ok(rounds_run(seed, stopping, means, visit, machine, &stopped, &err));
    return stopped;
}

/* A precision that half of all experiments meet early, so that the stopping rule has a say. */
static double reachable_precision(struct machine *machine)
{
    double widths[PILOTS];

    for (uint64_t i = 0; i < PILOTS; i++) {
        struct stopping stopping = {.rounds = PILOT_ROUNDS};
        SCOPED(round_means_release) struct round_means means = {0};

        run_experiment(machine, EXPERIMENTS + i, &stopping, &means);
        widths[i] = stopping_widest_pct(&stopping, &means);
    }
    gsl_sort(widths, 1, PILOTS);
    return widths[PILOTS / 2];
}

struct rates {
    double any_miss_pct; /* of experiments: some interval misses the true cost */
    double covered_pct;  /* of intervals */
    double mean_cost_pct;
    double on_precision_pct;
};

static void score(const struct design *design, const struct stopping *stopping,
                  const struct round_means *means, struct rates *rates)
{
    const size_t family = (size_t)design->cases * (design->variants - 1);
    const uint32_t rounds = round_means_rounds(means);
    size_t covered = 0;
    double t = 0;

    for (size_t i = 0; i < design->cases; i++) {
        for (size_t variant = 1; variant < design->variants; variant++) {
            uint32_t count;
            SCOPED(mem_free)
            double *a =
                stopping_observations(stopping, round_means_of(means, i, 0), rounds, &count);
            SCOPED(mem_free)
            double *b =
                stopping_observations(stopping, round_means_of(means, i, variant), rounds, &count);

            t = t > 0 ? t : estimate_critical_t(count - 1, family);
            const struct estimate cost = estimate_paired_cost(a, b, count, t);

            assert_true(cost.has_interval);
            covered += cost.low <= 100 * design->cost && 100 * design->cost <= cost.high;
            rates->mean_cost_pct += cost.value / (double)family / EXPERIMENTS;
        }
    }
    rates->any_miss_pct += covered < family ? 100.0 / EXPERIMENTS : 0;
    rates->covered_pct += 100.0 * (double)covered / (double)family / EXPERIMENTS;
}

static struct rates simulate(const struct noise *noise, struct design design)
{
    struct machine machine = {.noise = noise, .design = &design};
    struct rates rates = {0};

    if (noise->recording)
        load_recording(&machine);
    const double precision_pct = reachable_precision(&machine);
    for (uint64_t seed = 0; seed < EXPERIMENTS; seed++) {
        struct stopping stopping = {design.rounds, precision_pct,
                                    2.0 * BUDGET_ROUNDS * design.cases * design.variants};
        SCOPED(round_means_release) struct round_means means = {0};

        if (run_experiment(&machine, seed, &stopping, &means) == STOP_PRECISION)
            rates.on_precision_pct += 100.0 / EXPERIMENTS;
        score(&design, &stopping, &means, &rates);
    }
    free(machine.recorded.items);
    /* Otherwise the rule under test would have had no part in the result. */
    assert_true(design.rounds || rates.on_precision_pct > 25);
    return rates;
}

static void false_alarms_are_rare(void **state)
{
    static const struct design designs[] = {{1, 2}, {1, 4}, {50, 2}, {50, 4}, {1, 2, .rounds = 3}};
    const struct noise *noise = *state;
    double worst_pct = 0;

    for (const struct design *d = designs; d < designs + COUNT_OF(designs); d++) {
        const struct rates rates = simulate(noise, *d);

        print_message("%-14s %2u cases, %u variants%s: %.2f%% false alarms\n", noise->name,
                      d->cases, d->variants, d->rounds ? ", 3 rounds" : "", rates.any_miss_pct);
        worst_pct = fmax(worst_pct, rates.any_miss_pct);
    }
    assert_true(worst_pct <= MOST_FALSE_ALARMS_PCT);
}

static void intervals_cover_a_planted_cost(void **state)
{
    static const double costs[] = {0.005, 0.02, 0.2};
    const struct noise *noise = *state;
    double worst_pct = 100;

    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        const struct rates rates = simulate(noise, (struct design){1, 2, costs[i]});

        print_message("%-14s cost %4.1f%%: %.2f%% covered, read as %.2f%%\n", noise->name,
                      100 * costs[i], rates.covered_pct, rates.mean_cost_pct);
        worst_pct = fmin(worst_pct, rates.covered_pct);
    }
    assert_true(worst_pct >= LEAST_COVERAGE_PCT);
}

/* No interval can cover stalls that never came, so their coverage is reported and not promised.
 * What is promised: a fixed number of rounds reads their cost without bias. */
static void rare_stalls_count_in_full(void **state)
{
    static const double chances[] = {0.2, 0.05, 0.01};
    const struct noise *noise = &noises[COUNT_OF(noises) - 1];

    (void)state;
    for (size_t i = 0; i < COUNT_OF(chances); i++) {
        const struct rates stopped = simulate(noise, (struct design){1, 2, 0.1, chances[i]});
        const struct rates fixed = simulate(noise, (struct design){1, 2, 0.1, chances[i], 30});

        print_message("10%% in stalls on %2.0f%% of trials: %.1f%% covered, read as %.1f%%; "
                      "30 rounds: %.1f%% covered, read as %.1f%%\n",
                      100 * chances[i], stopped.covered_pct, stopped.mean_cost_pct,
                      fixed.covered_pct, fixed.mean_cost_pct);
        assert_near(fixed.mean_cost_pct, 10, 0.5);
    }
}

static void layouts_are_no_cost(void **state)
{
    static const uint32_t counts[] = {3, 5, MOST_LAYOUTS};
    static const struct noise *const kinds[] = {&noises[2], &noises[COUNT_OF(noises) - 1]};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(counts) * COUNT_OF(kinds); i++) {
        const struct noise *noise = kinds[i / COUNT_OF(counts)];
        struct design design = {1, 2, .layouts = counts[i % COUNT_OF(counts)]};
        const double covered_pct = simulate(noise, design).any_miss_pct;

        design.hides_layouts = true;
        const double ignored_pct = simulate(noise, design).any_miss_pct;
        print_message("%-14s %2u layouts: %.2f%% false alarms; with rounds as replicates, %.2f%%\n",
                      noise->name, design.layouts, covered_pct, ignored_pct);
        assert_true(covered_pct <= MOST_FALSE_ALARMS_PCT);
        /* The offsets matter. */
        assert_true(ignored_pct > MOST_FALSE_ALARMS_PCT);
    }
}

int main(void)
{
    struct CMUnitTest tests[2 * COUNT_OF(noises) + 2];
    size_t count = 0;

    for (size_t i = 0; i < NORMALS; i++)
        normals[i] = gsl_cdf_ugaussian_Pinv(((double)i + 0.5) / NORMALS);
    for (size_t i = 0; i < COUNT_OF(noises); i++) {
        void *noise = (void *)&noises[i];

        tests[count++] = (struct CMUnitTest)cmocka_unit_test_prestate(false_alarms_are_rare, noise);
        tests[count++] =
            (struct CMUnitTest)cmocka_unit_test_prestate(intervals_cover_a_planted_cost, noise);
    }
    tests[count++] = (struct CMUnitTest)cmocka_unit_test(layouts_are_no_cost);
    tests[count] = (struct CMUnitTest)cmocka_unit_test(rare_stalls_count_in_full);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
