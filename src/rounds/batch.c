#include "rounds/batch.h"

#include <stdlib.h>
#include <unistd.h>

#include "link/files.h"
#include "rounds/machine/guests.h"
#include "rounds/visit/measure.h"
#include "rounds/visit/timing.h"
#include "target/paused_clocks.h"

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

static struct boot_request boot_of(const struct connection *connection,
                                   const struct switching *switching,
                                   const struct visit_record *record)
{
    struct boot_request request = connection->boots[record->variant];

    request.kernel =
        variant_kernel(&connection->spec->variants.items[record->variant], record->round);
    if (switching->boots) {
        request.append = switching->recipes[record->variant].append;
        request.dropped = &switching->recipes[record->variant].dropped;
    }
    return request;
}

static bool enter_variant(struct connection *connection, const struct switching *switching,
                          const struct visit_record *record, struct error *err)
{
    const struct recipe *recipe = &switching->recipes[record->variant];
    const struct boot_request request = boot_of(connection, switching, record);

    if (switching->boots) {
        connection_leave(connection, NULL);
        connection->target.round = record->round;
        connection->target.position = record->position;
        if (!connection_enter(connection, &request, err))
            return err->kind != ERROR_PAUSED && err->kind != ERROR_INTERRUPTED &&
                   error_blame(err, "cannot boot variant '%s'", request.variant);
        if (!connection_capture(connection, &request, &switching->knob_paths, err))
            return false;
    }
    if (recipe->knob_values.count > 0 &&
        !link_set_knobs(connection->link, &recipe->knob_paths, &recipe->knob_values, err))
        return error_blame(err, "cannot enter variant '%s'", request.variant);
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
    size_t begun = 0;
    bool ok = true;

    /* Servers start side by side; guests share their CPUs, and gain nothing by that. */
    for (; ok && begun < count; begun++)
        ok = visit_begin(&visits[begun], slots[begun] % fixture->workload.slots, err) &&
             visit_freeze(&visits[begun], visits->connection->is_sibling, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = visit_open(&visits[i], err) && visit_freeze(&visits[i], count > 1, err);
    schedule_order(visits->half, (uint32_t)fixture->workload.first_case + 1, order, cases);
    for (size_t i = 0; ok && i < cases; i++)
        ok = measure_case(visits, count, order[i], err);
    while (begun > 0)
        ok = visit_close(&visits[--begun], ok, err);
    return ok;
}

static bool visit_fixtures(const struct batch *batch, struct connection *connection,
                           const struct guests *guests, const struct fixtures *fixtures,
                           struct error *err)
{
    SCOPED(mem_free) uint32_t *order = mem_new(fixtures->count, sizeof *order);
    SCOPED(mem_free) struct visit *visits = mem_new(batch->count, sizeof *visits);
    struct random random = schedule_stream(batch->half, batch->place);
    const uint32_t *slots = &batch->half->slots[batch->place];
    bool ok = true;

    schedule_order(batch->half, 0, order, fixtures->count);
    for (size_t f = 0; ok && f < fixtures->count; f++) {
        struct fixture *fixture = &fixtures->items[order[f]];
        const size_t at_once = guests->count || timing_needs_all_open(fixture) ? batch->count : 1;

        for (size_t i = 0; i < batch->count; i++)
            visits[i] = (struct visit){fixture, guests->count ? &guests->items[i] : connection,
                                       &batch->records[i], batch->half, &random};
        for (size_t first = 0; ok && first < batch->count; first += at_once)
            ok = visit_together(&visits[first], &slots[first], at_once, err);
    }
    return ok;
}

static bool prove(struct batch *batch, size_t index, const struct connection *connection,
                  struct verifier *verifier, struct error *err)
{
    struct visit_record *record = &batch->records[index];

    if (index == 0 || connection->is_sibling) {
        SCOPED(buf_release) struct buf snapshot = {0};

        snapshot_encode(&connection->seen, &snapshot);
        strlist_add_all(&batch->texts, buf_str(&snapshot), link_facts(connection->link)->boot_id,
                        NULL);
    }
    record->snapshot = batch->texts.items[batch->texts.count - 2];
    record->boot_id = batch->texts.items[batch->texts.count - 1];
    return verify_machine(verifier, connection, record, err);
}

static bool run_on_one_machine(struct batch *batch, struct connection *connection,
                               struct verifier *verifier, const struct fixtures *fixtures,
                               struct error *err)
{
    const struct switching *switching = verifier->switching;
    bool ok = enter_variant(connection, switching, &batch->records[0], err);

    for (size_t i = 0; ok && i < batch->count; i++)
        ok = prove(batch, i, connection, verifier, err);
    return ok && visit_fixtures(batch, connection, &(struct guests){0}, fixtures, err) &&
           (switching->knob_paths.count == 0 || link_restore_knobs(connection->link, err));
}

/* A program that reports its own figures may take them from the TSC, as fio does. */
static bool reads_own_figures(const struct fixtures *fixtures)
{
    bool reads = false;

    for (size_t i = 0; i < fixtures->count; i++) {
        const struct workload_spec *spec = fixtures->items[i].workload.spec;

        reads |= spec->read || spec->metrics.count > 0;
    }
    return reads;
}

/* Leaves them paused. They boot side by side, as far as there are CPUs. Sets *why_not and stops if
 * a guest's clocks run on in a pause. */
static bool boot_guests(const struct batch *batch, const struct guests *guests,
                        const struct switching *switching, const struct fixtures *fixtures,
                        const char **why_not, struct error *err)
{
    const size_t at_once = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    size_t launched = 0;

    for (size_t i = 0; i < guests->count && !*why_not; i++) {
        struct connection *guest = &guests->items[i];

        for (; launched < guests->count && launched < i + at_once; launched++) {
            const struct boot_request boot = boot_of(guest, switching, &batch->records[launched]);

            if (!guest->target.ops->siblings->launch(&guests->items[launched].target, &boot, err))
                return error_blame(err, "cannot boot variant '%s'", boot.variant);
        }
        if (!enter_variant(guest, switching, &batch->records[i], err) ||
            !paused_clocks_check(&guest->target, guest->link, reads_own_figures(fixtures), why_not,
                                 err) ||
            !connection_set_paused(guest, true, err))
            return false;
    }
    return true;
}

static bool run_in_guests(struct batch *batch, struct connection *parent, struct verifier *verifier,
                          const struct fixtures *fixtures, const char **why_not, struct error *err)
{
    struct guests guests = {0};
    bool ok = guests_open(&guests, parent, batch->count, err) &&
              boot_guests(batch, &guests, verifier->switching, fixtures, why_not, err);

    for (size_t i = 0; ok && !*why_not && i < guests.count; i++)
        ok = connection_set_paused(&guests.items[i], false, err) &&
             prove(batch, i, &guests.items[i], verifier, err) &&
             connection_set_paused(&guests.items[i], true, err);
    ok = ok && (*why_not || visit_fixtures(batch, parent, &guests, fixtures, err));
    guests_close(&guests, ok ? NULL : err);
    return ok;
}

bool batch_run(struct batch *batch, struct connection *connection, struct verifier *verifier,
               const struct fixtures *fixtures, struct error *err)
{
    const char *why_not = NULL;

    if (verifier->switching->boots && batch->count > 1) {
        const bool ok = run_in_guests(batch, connection, verifier, fixtures, &why_not, err);

        if (!ok || !why_not)
            return ok;
        for (size_t f = 0; f < fixtures->count; f++) {
            for (size_t i = 0; i < fixtures->items[f].workload.case_count; i++)
                timing_rule_out_turns(&fixtures->items[f], i, batch->half->round, why_not);
        }
        batch->count = 1;
    }
    return run_on_one_machine(batch, connection, verifier, fixtures, err);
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
    strlist_release(&batch->texts);
}
