#include "rounds/batch.h"

#include <stdlib.h>

#include "link/files.h"
#include "rounds/measure.h"
#include "rounds/timing.h"

struct batch batch_plan(const struct fixtures *fixtures, const struct half_round *half,
                        uint32_t place)
{
    struct batch batch = {half, place, .count = 1};

    for (size_t i = 0; i < fixtures->count; i++) {
        if (timing_needs_all_open(&fixtures->items[i]))
            batch.count = half->count - place;
    }
    batch.records = mem_new(batch.count, sizeof *batch.records);
    for (uint32_t i = 0; i < batch.count; i++)
        batch.records[i] = (struct visit_record){.round = half->round,
                                                 .position = half->half * half->count + place + i,
                                                 .variant = half->variants[place + i]};
    return batch;
}

static bool enter_variant(struct connection *connection, const struct switching *switching,
                          const struct visit_record *record, struct error *err)
{
    const struct recipe *recipe = &switching->recipes[record->variant];
    struct boot_request request = connection->boots[record->variant];

    if (switching->boots) {
        request.append = recipe->append;
        connection_leave(connection, NULL);
        connection->target.round = record->round;
        connection->target.position = record->position;
        if (!connection_enter(connection, &request, err))
            return err->kind != ERROR_PAUSED && err->kind != ERROR_INTERRUPTED &&
                   error_wrap(err, "cannot boot variant '%s'", request.variant);
        if (!connection_capture(connection, &request, &switching->knob_paths, err))
            return false;
    }
    if (recipe->knob_values.count > 0 &&
        !link_set_knobs(connection->link, &recipe->knob_paths, &recipe->knob_values, err))
        return error_wrap(err, "cannot enter variant '%s'", request.variant);
    return (switching->boots && recipe->knob_values.count == 0) ||
           connection_refresh(connection, &switching->knob_paths, err);
}

/* `slots` has one for each visit. */
static bool visit_together(struct visit *visits, const uint32_t *slots, size_t count,
                           struct error *err)
{
    const struct fixture *fixture = visits->fixture;
    const size_t cases = fixture->workload.case_count;
    SCOPED(mem_free) uint32_t *order = mem_new(cases, sizeof *order);
    size_t opened = 0;
    bool ok = true;

    for (; ok && opened < count; opened++)
        ok = visit_open(&visits[opened], slots[opened] % fixture->workload.slots, err) &&
             visit_freeze(&visits[opened], count > 1, err);
    schedule_order(visits->half, (uint32_t)fixture->first_case + 1, order, cases);
    for (size_t i = 0; ok && i < cases; i++)
        ok = measure_case(visits, count, order[i], err);
    while (opened > 0)
        ok = visit_close(&visits[--opened], ok, err);
    return ok;
}

static bool visit_fixtures(const struct batch *batch, struct connection *connection,
                           const struct fixtures *fixtures, struct error *err)
{
    SCOPED(mem_free) uint32_t *order = mem_new(fixtures->count, sizeof *order);
    SCOPED(mem_free) struct visit *visits = mem_new(batch->count, sizeof *visits);
    struct random random = schedule_stream(batch->half, batch->place);
    const uint32_t *slots = &batch->half->slots[batch->place];
    bool ok = true;

    schedule_order(batch->half, 0, order, fixtures->count);
    for (size_t f = 0; ok && f < fixtures->count; f++) {
        struct fixture *fixture = &fixtures->items[order[f]];
        const size_t at_once = timing_needs_all_open(fixture) ? batch->count : 1;

        for (size_t i = 0; i < batch->count; i++)
            visits[i] =
                (struct visit){fixture, connection, &batch->records[i], batch->half, &random};
        for (size_t first = 0; ok && first < batch->count; first += at_once)
            ok = visit_together(&visits[first], &slots[first], at_once, err);
    }
    return ok;
}

bool batch_run(struct batch *batch, struct connection *connection, struct verifier *verifier,
               const struct fixtures *fixtures, struct error *err)
{
    const struct switching *switching = verifier->switching;

    if (!enter_variant(connection, switching, &batch->records[0], err))
        return false;
    snapshot_encode(&connection->seen, &batch->snapshot);
    for (size_t i = 0; i < batch->count; i++) {
        batch->records[i].snapshot = buf_str(&batch->snapshot);
        batch->records[i].boot_id = link_facts(connection->link)->boot_id;
        if (!verify_machine(verifier, connection, &batch->records[i], err))
            return false;
    }
    return visit_fixtures(batch, connection, fixtures, err) &&
           (switching->knob_paths.count == 0 || link_restore_knobs(connection->link, err));
}

void batch_release(struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        struct visit_record *record = &batch->records[i];

        for (size_t j = 0; j < record->trials.count; j++)
            readings_release(&record->trials.items[j].readings);
        free(record->trials.items);
        proofs_release(&record->proofs);
    }
    free(batch->records);
    buf_release(&batch->snapshot);
}
