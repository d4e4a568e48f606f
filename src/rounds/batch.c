#include "rounds/batch.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/estimate.h"
#include "base/clock.h"
#include "link/files.h"
#include "rounds/verify.h"
#include "rounds/visit.h"

static void batch_release(struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        struct visit_record *record = &batch->records[i];

        for (size_t j = 0; j < record->trials.count; j++)
            readings_release(&record->trials.items[j].readings);
        free(record->trials.items);
        proofs_release(&record->proofs);
    }
    free(batch->records);
}

static const char *variant_name(const struct batch *batch)
{
    return batch->host->spec->variants.items[batch->records[0].variant].goal.name;
}

static double seconds_left(const struct host *host)
{
    const struct round_means *means = &host->means;
    const double budget_s = host->stopping.budget_s;
    const uint32_t last_round = stopping_last_round(&host->stopping);

    if (means->visits == 0)
        return budget_s > 0 ? budget_s : -1;
    const double round_s = means->seconds / means->visits * 2 * (double)means->variants;
    double total_s = last_round ? last_round * round_s : INFINITY;
    if (budget_s > 0)
        total_s = fmin(total_s, fmax(budget_s, ESTIMATE_LEAST_ROUNDS * round_s));
    return isfinite(total_s) ? fmax(total_s - means->seconds, 0) : -1;
}

static void show_progress(const struct batch *batch)
{
    const struct host *host = batch->host;

    if (!host->observer || !host->observer->progress)
        return;
    const struct progress progress = {
        .host = host->record.name,
        .variant = batch->count == 1 ? variant_name(batch) : NULL,
        .round = batch->half->round,
        .rounds = stopping_last_round(&host->stopping),
        .widest_pct = stopping_widest_pct(&host->stopping, &host->means),
        .seconds_left = seconds_left(host),
    };
    host->observer->progress(host->observer->context, &progress);
}

static bool boot(struct batch *batch, struct error *err)
{
    struct host *host = batch->host;
    struct connection *connection = &host->connection;
    const struct visit_record *record = &batch->records[0];
    struct boot_request request = connection->boots[record->variant];

    request.append = host->recipes[record->variant].append;
    connection_leave(connection, NULL);
    connection->target.round = record->round;
    connection->target.position = record->position;
    if (!connection_enter(connection, &request, err)) {
        const bool is_failure = err->kind != ERROR_PAUSED && err->kind != ERROR_INTERRUPTED;

        return is_failure ? error_wrap(err, "cannot boot variant '%s'", variant_name(batch))
                          : false;
    }
    snapshot_release(&host->seen);
    return connection_capture(connection, &request, &host->knob_paths, &host->seen, err);
}

static bool enter(struct batch *batch, struct error *err)
{
    struct host *host = batch->host;
    const struct recipe *recipe = &host->recipes[batch->records[0].variant];

    if (host->boots && !boot(batch, err))
        return false;
    if (recipe->knob_values.count > 0 &&
        !link_set_knobs(host->connection.link, &recipe->knob_paths, &recipe->knob_values, err))
        return error_wrap(err, "cannot enter variant '%s'", variant_name(batch));
    if (host->boots && recipe->knob_values.count == 0)
        return true;
    return connection_refresh(&host->connection, &host->knob_paths, &host->seen, err);
}

static bool visit_fixtures(struct batch *batch, struct error *err)
{
    const size_t count = batch->host->plan->groups.count;
    SCOPED(mem_free) uint32_t *order = mem_new(count, sizeof *order);

    schedule_order(batch->half, 0, order, count);
    for (size_t i = 0; i < count; i++) {
        if (!visit_fixture(batch, &batch->host->fixtures[order[i]], err))
            return false;
    }
    return true;
}

static bool commit(struct batch *batch, double seconds, struct round_means *means,
                   struct error *err)
{
    struct host *host = batch->host;
    SCOPED(buf_release) struct buf snapshot = {0};

    snapshot_encode(&host->seen, &snapshot);
    for (size_t i = 0; i < batch->count; i++) {
        batch->records[i].seconds = seconds / (double)batch->count;
        batch->records[i].snapshot = buf_str(&snapshot);
        batch->records[i].boot_id = link_facts(host->connection.link)->boot_id;
    }
    if (!store_commit(host->store, host->index, &host->record, batch->records, batch->count, err))
        return false;
    for (const struct visit_record *r = batch->records; r < batch->records + batch->count; r++) {
        for (size_t i = 0; i < r->trials.count; i++) {
            const struct reading *primary = readings_primary(&r->trials.items[i].readings);

            round_means_add(means, r->round, r->trials.items[i].case_index, r->variant,
                            metric_burden(&primary->metric, primary->value));
        }
    }
    means->visits += (uint32_t)batch->count;
    means->seconds += seconds;
    return true;
}

static size_t batch_size(const struct host *host, const struct half_round *half, uint32_t place)
{
    for (size_t i = 0; i < host->plan->groups.count; i++) {
        if (visits_take_turns(host, &host->fixtures[i]))
            return half->count - place;
    }
    return 1;
}

bool batch_visit(void *context, const struct half_round *half, uint32_t place,
                 struct round_means *means, struct error *err)
{
    struct host *host = context;
    const double began = clock_now();
    SCOPED(batch_release)
    struct batch batch = {.host = host,
                          .half = half,
                          .place = place,
                          .count = batch_size(host, half, place),
                          .random = schedule_stream(half, place)};

    batch.records = mem_new(batch.count, sizeof *batch.records);
    for (uint32_t i = 0; i < batch.count; i++)
        batch.records[i] = (struct visit_record){.round = half->round,
                                                 .position = half->half * half->count + place + i,
                                                 .variant = half->variants[place + i]};
    show_progress(&batch);
    if (!enter(&batch, err))
        return false;
    for (size_t i = 0; i < batch.count; i++) {
        if (!verify_machine(host, &batch.records[i], err))
            return false;
    }
    return visit_fixtures(&batch, err) &&
           (host->knob_paths.count == 0 || link_restore_knobs(host->connection.link, err)) &&
           commit(&batch, clock_now() - began, means, err);
}
