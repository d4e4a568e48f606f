/* make_results FILE CASES ROUNDS TRIALS [NAME]
 * Writes a results file of made-up samples: a thread sweep, two variants, five metrics. It holds
 * 20 * CASES * ROUNDS * TRIALS samples. NAME is the second variant's. */
#include <stdio.h>
#include <stdlib.h>

#include <gsl/gsl_randist.h>

#include "base/units.h"
#include "mitigation/snapshot/local.h"
#include "store/store.h"

struct maker {
    struct store *store;
    gsl_rng *random;
    uint64_t cases, rounds, trials;
    struct buf snapshot;
    struct host_record host;
};

static void make_trial(const struct maker *maker, uint32_t variant, struct trial_record *trial)
{
    static const struct metric metrics[] = {
        {"tps", "1/s", BETTER_HIGHER, .primary = true}, {"latency", "s"},
        {"server_user", "s", .can_be_zero = true},      {"server_sys", "s", .can_be_zero = true},
        {"context_switches", "", .can_be_zero = true},
    };
    const double threads = trial->case_index + 1.0, toll = 1 + variant * 0.08 / threads;
    const double rate = 9000 * threads / (threads + 8) / toll;
    const double means[] = {rate, threads / rate, 600e-6, 200e-6 + (toll - 1) * 1e-3, 16};

    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        readings_add(&trial->readings, &metrics[i],
                     means[i] * gsl_ran_lognormal(maker->random, 0, 0.02));
}

static void make_visit(const struct maker *maker, struct visit_record *visit)
{
    const bool on = visit->position == 1 || visit->position == 2;

    visit->variant = on;
    visit->snapshot = buf_str(&maker->snapshot);
    visit->boot_id = "made-up";
    proofs_add(&visit->proofs, "ssbd", on ? "on" : "off", "process", "made up", "made up", true);
    for (uint32_t i = 0; i < maker->cases * maker->trials; i++) {
        struct trial_record *trial = VEC_ADD(&visit->trials);

        trial->case_index = (uint32_t)(i % maker->cases);
        trial->trial = (uint32_t)(1 + i / maker->cases + visit->position / 2 * maker->trials);
        make_trial(maker, on, trial);
    }
}

static bool commit_round(struct maker *maker, uint32_t round, struct error *err)
{
    struct visit_record visits[4] = {0};

    for (uint32_t i = 0; i < COUNT_OF(visits); i++) {
        visits[i] = (struct visit_record){round, i};
        make_visit(maker, &visits[i]);
    }
    const bool done = store_commit(maker->store, 0, &maker->host, visits, COUNT_OF(visits), err);
    for (size_t i = 0; i < COUNT_OF(visits); i++) {
        for (size_t t = 0; t < visits[i].trials.count; t++)
            readings_release(&visits[i].trials.items[t].readings);
        free(visits[i].trials.items);
        proofs_release(&visits[i].proofs);
    }
    return done;
}

static bool create(struct maker *maker, const char *path, const char *name, struct error *err)
{
    SCOPED(mem_free) struct store_case *cases = mem_new(maker->cases, sizeof *cases);
    SCOPED(mem_free) struct strmap *params = mem_new(maker->cases, sizeof *params);
    SCOPED(strlist_release) struct strlist variants = {0};
    SCOPED(strmap_release) struct strmap facts = {0};
    const struct strlist args = {0};

    strlist_add_all(&variants, "baseline", name, NULL);
    strmap_setf(&facts, FACT_COMMAND, "ktoll run --toggle %s --workload oltp", name);
    for (size_t i = 0; i < maker->cases; i++) {
        strmap_setf(&params[i], "threads", "%zu", i + 1);
        cases[i] = (struct store_case){"oltp", "", &params[i]};
    }
    const struct store_header header = {"made-up", "/", &args, &variants, &facts};
    const bool done = store_create(path, &header, cases, maker->cases, &maker->store, err);
    for (size_t i = 0; i < maker->cases; i++)
        strmap_release(&params[i]);
    return done;
}

int main(int argc, char **argv)
{
    static char host[] = "made-up";
    SCOPED(snapshot_release) struct snapshot snapshot = {0};
    struct maker maker = {.random = gsl_rng_alloc(gsl_rng_mt19937), .host.name = host};
    struct error err = {.message = "usage: make_results FILE CASES ROUNDS TRIALS [NAME]"};
    bool done = argc >= 5 && parse_count(argv[2], 1, 1000000, &maker.cases, &err) &&
                parse_count(argv[3], 1, 1000000, &maker.rounds, &err) &&
                parse_count(argv[4], 1, 1000, &maker.trials, &err) &&
                create(&maker, argv[1], argc > 5 ? argv[5] : "ssbd", &err);

    snapshot_of_this_machine(&snapshot);
    snapshot_encode(&snapshot, &maker.snapshot);
    strmap_set(&maker.host.facts, HOST_FACT_TARGET, "local");
    strmap_set(&maker.host.facts, HOST_FACT_STOP, "rounds");
    for (uint32_t round = 1; done && round <= maker.rounds; round++)
        done = commit_round(&maker, round, &err);
    if (!done)
        fprintf(stderr, "%s\n", err.message);
    store_close(maker.store);
    strmap_release(&maker.host.facts);
    buf_release(&maker.snapshot);
    gsl_rng_free(maker.random);
    return !done;
}
