#include "rounds/host.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "mitigation/snapshot/description.h"
#include "mitigation/state/diff.h"
#include "rounds/batch.h"
#include "rounds/visit/timing.h"

#define KEY_FOUND "found"
/* From the survey until the target has been put back. */
#define KEY_IN_USE "in-use"

static bool is_finished(struct host *host)
{
    return stopping_decide(&host->stopping, &host->means) != STOP_NOT_YET;
}

bool host_is_in_use(const struct host_record *record)
{
    return checkpoint_flag(&record->checkpoint, KEY_IN_USE);
}

static size_t baseline_of(const struct store *store)
{
    const struct store_header *header = store_header(store);
    const char *name = strmap_get(header->facts, FACT_BASELINE);
    size_t index;

    return name && strlist_find(header->variants, name, &index) ? index : 0;
}

/* Reads the host's record and its rounds so far from the store. */
static bool recall(struct host *host, struct host_record *record, struct error *err)
{
    const size_t variants = host->spec->variants.count, cases = host->plan->cases.count;
    struct host_history history = {0};
    bool ok = store_recall(host->store, host->index, record, &history, err);

    round_means_release(&host->means);
    host->means = (struct round_means){cases, variants, history.visits, history.seconds};
    for (size_t i = 0; ok && i < history.burdens.count; i++) {
        const struct stored_burden *stored = &history.burdens.items[i];

        if (stored->case_index >= cases || stored->variant >= variants || stored->round == 0 ||
            stored->round > round_means_rounds(&host->means) + 1)
            ok = error_set(err, ERROR_USAGE, "the results file is damaged: a sample fits no visit");
        else
            round_means_add(&host->means, stored->round, stored->case_index, stored->variant,
                            stored->burden);
    }
    if (ok && history.burdens.count < history.visits * cases)
        ok = error_set(err, ERROR_USAGE, "the results file is damaged: a visit lacks its samples");
    free(history.burdens.items);
    return ok;
}

bool host_open(struct host *host, struct error *err)
{
    const struct spec *spec = host->spec;
    const size_t variants = spec->variants.count, cases = host->plan->cases.count;
    const bool ok = recall(host, &host->record, err);

    host->stopping = (struct stopping){
        .rounds = spec->rounds,
        .precision_pct = spec->precision_pct,
        .budget_s = spec->budget_s,
        .most_rounds = spec->most_rounds,
        .baseline = baseline_of(host->store),
        .layouts = spec->layouts,
        .family = spec->targets.count * cases * (variants > 1 ? variants - 1 : 1),
    };
    if (!ok || (is_finished(host) && !host_is_in_use(&host->record)))
        return ok;
    if (!connection_open(&host->connection, spec, host->index, store_header(host->store)->run_id,
                         &host->record.checkpoint, host->observer, err))
        return false;
    if (!host->record.name) {
        host->record.name = text_copy(host->connection.target.host);
        host->record.basis = host->connection.target.basis;
    }
    strmap_set(&host->record.facts, HOST_FACT_TARGET, host->connection.target.ops->scheme);
    return true;
}

static bool bears_on_results(const struct difference *changed)
{
    const char *label = changed->subject;

    if (changed->kind == DIFFERENCE_MACHINE)
        return !changed->uncertain &&
               (text_equal(label, MACHINE_CPU) || text_equal(label, MACHINE_MICROCODE) ||
                text_equal(label, MACHINE_KERNEL) || text_equal(label, MACHINE_BUILD_ID));
    /* A mitigation's state follows from the rest, and its detail from who may read the log. */
    return !changed->uncertain && changed->kind != DIFFERENCE_MITIGATION;
}

/* Rounds from before and after an update, or from two machines, must not be pooled. */
static bool check_same_machine(const struct snapshot *before, const struct snapshot *now,
                               struct error *err)
{
    SCOPED(differences_release) struct differences differences = {0};

    snapshot_diff(before, now, &differences);
    for (size_t i = 0; i < differences.count; i++) {
        const struct difference *changed = &differences.items[i];

        if (!bears_on_results(changed))
            continue;
        error_record(err, ERROR_STATE,
                     "the machine has changed since the run began: %s was '%s', and is '%s'",
                     changed->subject, changed->before, changed->after);
        return error_hint(err, "Put it back and resume, or start a new run.");
    }
    return true;
}

/* The switches are chosen on the machine as it was first found: between boots it may be any
 * variant. */
static bool choose_switches(struct host *host, struct error *err)
{
    const char *kept = checkpoint_text(&host->record.checkpoint, KEY_FOUND);
    struct connection *connection = &host->connection;
    SCOPED(snapshot_release) struct snapshot found = {0};
    SCOPED(buf_release) struct buf encoded = {0};

    host->record.basis = connection->target.basis;
    if (!connection_capture(connection, &connection->boots[0], NULL, err) ||
        (kept && !snapshot_decode(kept, &found, err)))
        return false;
    if (!kept) {
        snapshot_encode(&connection->seen, &encoded);
        checkpoint_save_text(&host->record.checkpoint, buf_str(&encoded), KEY_FOUND);
    }
    return switching_choose(host->spec, kept ? &found : &connection->seen,
                            connection_offers(connection), &host->switching, &host->record.notes,
                            err) &&
           (!kept || host->switching.boots || check_same_machine(&found, &connection->seen, err));
}

static void show_progress(const struct host *host, const struct batch *batch)
{
    if (!host->observer || !host->observer->progress)
        return;
    const struct progress progress = {
        .host = host->record.name,
        .variant =
            batch->count == 1 ? host->connection.boots[batch->records->variant].variant : NULL,
        .round = batch->half->round,
        .rounds = stopping_last_round(&host->stopping),
        .widest_pct = stopping_widest_pct(&host->stopping, &host->means),
        .seconds_left = stopping_seconds_left(&host->stopping, &host->means),
    };
    host->observer->progress(host->observer->context, &progress);
}

/* Puts what is known of each case's method into the host's record. Where a server's turns were
 * ruled out, the whole trials beside them become the values so far. */
static bool record_methods(struct host *host, struct error *err)
{
    fixtures_save(&host->fixtures);
    timing_record(&host->fixtures, &host->record);
    for (size_t f = 0; f < host->fixtures.count; f++) {
        const struct fixture *fixture = &host->fixtures.items[f];

        for (size_t i = 0; i < fixture->workload.case_count; i++) {
            SCOPED(host_record_release) struct host_record as_stored = {0};

            if (!fixture->cases[i].owes_swap)
                continue;
            fixture->cases[i].owes_swap = false;
            host->stopping.met_at = host->stopping.checked = 0;
            if (!store_swap_aside(host->store, host->index, &host->record,
                                  (uint32_t)(fixture->workload.first_case + i), err) ||
                !recall(host, &as_stored, err))
                return false;
        }
    }
    return true;
}

static bool commit(struct host *host, struct batch *batch, double seconds, struct error *err)
{
    for (size_t i = 0; i < batch->count; i++)
        batch->records[i].seconds = seconds / (double)batch->count;
    if (!record_methods(host, err) ||
        !store_commit(host->store, host->index, &host->record, batch->records, batch->count, err))
        return false;
    for (const struct visit_record *r = batch->records; r < batch->records + batch->count; r++) {
        for (size_t i = 0; i < r->trials.count; i++) {
            const struct reading *primary = readings_primary(&r->trials.items[i].readings);

            round_means_add(&host->means, r->round, r->trials.items[i].case_index, r->variant,
                            metric_burden(&primary->metric, primary->value));
        }
    }
    host->means.visits += (uint32_t)batch->count;
    host->means.seconds += seconds;
    return true;
}

/* A rounds_visitor. */
static bool visit(void *context, const struct half_round *half, uint32_t place,
                  struct round_means *means, struct error *err)
{
    struct host *host = context;
    const double began = clock_now();
    SCOPED(batch_release) struct batch batch = batch_plan(&host->fixtures, half, place);

    for (size_t i = 0; i < host->fixtures.count; i++)
        host->fixtures.items[i].has_samples = means->visits > 0;
    show_progress(host, &batch);
    if (batch_run(&batch, &host->connection, &host->verifier, &host->fixtures, err))
        return commit(host, &batch, clock_now() - began, err);
    /* The batch is lost, but a resume must not take the turns that it ruled out. */
    struct error later;
    if (!record_methods(host, &later))
        error_follow(err, false, &later);
    return false;
}

static bool measure(struct host *host, struct error *err)
{
    enum stop stopped;

    if (host->spec->budget_s > 0)
        strmap_setf(&host->record.facts, HOST_FACT_BUDGET, "%g", host->spec->budget_s);
    if (host->spec->layouts)
        strmap_setf(&host->record.facts, HOST_FACT_LAYOUTS, "%u", host->spec->layouts);
    checkpoint_save_flag(&host->record.checkpoint, true, KEY_IN_USE);
    if (!connection_enter(&host->connection, NULL, err) || !choose_switches(host, err) ||
        !store_commit(host->store, host->index, &host->record, NULL, 0, err) ||
        !fixtures_set_up(&host->fixtures, host->plan, &host->switching, &host->connection,
                         &host->record, err))
        return false;
    timing_begin(&host->fixtures, &host->connection.target, &host->record, host->means.visits > 0,
                 round_means_rounds(&host->means) + 1);
    host->verifier = (struct verifier){&host->switching, &host->record, host->fixtures.scratch};
    return rounds_run(host->spec->seed, &host->stopping, &host->means, visit, host, &stopped, err);
}

bool host_run(struct host *host, struct error *err)
{
    /* A host that had finished before a resume may still have to be put back. */
    const bool only_puts_back = is_finished(host) && host_is_in_use(&host->record);
    bool ok = is_finished(host) || measure(host, err);
    const bool paused = !ok && err->kind == ERROR_PAUSED;
    const enum stop stop = stopping_decide(&host->stopping, &host->means);
    const bool has_lasting_scratch = host->switching.boots && host->fixtures.scratch;
    struct error later;

    fixtures_release(&host->fixtures, &host->connection);
    if (!ok && host->connection.link && link_is_broken(host->connection.link))
        connection_leave(&host->connection, err);
    if (only_puts_back || (!paused && has_lasting_scratch))
        fixtures_remove_scratch(&host->connection);
    connection_leave(&host->connection, ok ? NULL : err);
    if (connection_close(&host->connection, paused, &later))
        checkpoint_save_flag(&host->record.checkpoint, false, KEY_IN_USE);
    else
        ok = error_follow(err, ok, &later);
    if (stop != STOP_NOT_YET)
        strmap_set(&host->record.facts, HOST_FACT_STOP, stop_name(stop));
    strmap_setf(&host->record.facts, HOST_FACT_SECONDS, "%.3f", host->means.seconds);
    if (!store_commit(host->store, host->index, &host->record, NULL, 0, &later))
        ok = error_follow(err, ok, &later);
    return ok;
}

void host_release(struct host *host)
{
    struct error ignored;

    connection_close(&host->connection, true, &ignored);
    verifier_release(&host->verifier);
    switching_release(&host->switching);
    round_means_release(&host->means);
    host_record_release(&host->record);
}
