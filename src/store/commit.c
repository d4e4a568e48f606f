/* Adding visits to a results file. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "store/store.h"
#include "store/writer.h"

/* A crash of the whole machine loses at most the visits of about this long. */
static const double flush_every_s = 5;

/* It can hold a whole snapshot, and seldom changes. */
static void write_checkpoint(struct sql *sql, int64_t host, const struct strmap *values)
{
    SCOPED(strmap_release) struct strmap stored = {0};

    format_read_checkpoint(sql, host, &stored);
    if (strmap_equal(&stored, values))
        return;
    sql_run(sql, "DELETE FROM memo WHERE host = ?", "i", host);
    for (size_t i = 0; i < values->count; i++)
        sql_run(sql, "INSERT INTO memo VALUES (?, ?, ?)", "itt", host, values->items[i].key,
                values->items[i].value);
}

static void write_host(struct sql *sql, int64_t host, const struct host_record *record)
{
    sql_run(sql, "INSERT OR REPLACE INTO hosts VALUES (?, ?, ?)", "itt", host,
            record->name ? record->name : "", basis_name(record->basis));
    format_write_facts(sql, host, &record->facts);
    format_write_notes(sql, host, &record->notes);
    write_checkpoint(sql, host, &record->checkpoint.stored);
}

/* Gives 0 for none. */
static int64_t write_snapshot(struct sql *sql, const char *text)
{
    if (!text)
        return 0;

    const int64_t digest = (int64_t)digest_text(text);
    const int64_t id =
        sql_run(sql, "SELECT id FROM snapshots WHERE digest = ? AND text = ?", "it", digest, text);
    return id ? id
              : sql_insert(sql, "INSERT INTO snapshots VALUES (NULL, ?, ?)", "it", digest, text);
}

static bool same_proofs(const struct proofs *a, const struct proofs *b)
{
    bool same = a->count == b->count;

    for (size_t i = 0; same && i < a->count; i++) {
        const struct proof *x = &a->items[i], *y = &b->items[i];

        same = text_equal(x->subject, y->subject) && text_equal(x->wanted, y->wanted) &&
               text_equal(x->via, y->via) && text_equal(x->action, y->action) &&
               text_equal(x->evidence, y->evidence) && x->verified == y->verified;
    }
    return same;
}

static struct known_state *last_state(struct store *store, uint32_t host, uint32_t variant)
{
    for (size_t i = 0; i < store->states.count; i++) {
        if (store->states.items[i].host == host && store->states.items[i].variant == variant)
            return &store->states.items[i];
    }
    struct known_state *added = VEC_ADD(&store->states);
    added->host = host;
    added->variant = variant;
    return added;
}

void store_forget_states(struct store *store)
{
    for (size_t i = 0; i < store->states.count; i++) {
        free(store->states.items[i].snapshot);
        proofs_release(&store->states.items[i].proofs);
    }
    mem_free(&store->states.items);
    store->states.items = NULL;
    store->states.count = store->states.capacity = 0;
}

static int64_t write_state(struct store *store, uint32_t host, const struct visit_record *visit)
{
    struct known_state *known = last_state(store, host, visit->variant);
    struct sql *sql = &store->sql;

    if (known->id && text_equal(known->snapshot, visit->snapshot) &&
        same_proofs(&known->proofs, &visit->proofs))
        return known->id;

    const int64_t snapshot = write_snapshot(sql, visit->snapshot);
    known->id = sql_insert(sql, "INSERT INTO states VALUES (NULL, ?, ?, nullif(?, 0))", "iii",
                           (int64_t)host, (int64_t)visit->variant, snapshot);
    for (size_t i = 0; i < visit->proofs.count; i++) {
        const struct proof *proof = &visit->proofs.items[i];

        sql_run(sql, "INSERT INTO proofs VALUES (?, ?, ?, ?, ?, ?, ?)", "ittttti", known->id,
                proof->subject, proof->wanted, proof->via, proof->action, proof->evidence,
                (int64_t)proof->verified);
    }
    text_assign(&known->snapshot, visit->snapshot);
    proofs_release(&known->proofs);
    proofs_merge(&known->proofs, &visit->proofs);
    return known->id;
}

static int64_t write_series(struct sql *sql, int64_t host, int64_t case_id,
                            const struct metric *metric)
{
    const int64_t id =
        sql_run(sql, "SELECT id FROM series WHERE host = ? AND case_id = ? AND metric = ?", "iit",
                host, case_id, metric->name);

    if (id)
        return id;
    return sql_insert(
        sql, "INSERT INTO series VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", "iitttiir", host, case_id,
        metric->name, metric->unit, metric->better == BETTER_HIGHER ? "higher" : "lower",
        (int64_t)metric->primary, (int64_t)metric->can_be_zero, metric->resolution_pct);
}

static void write_visit(struct store *store, uint32_t host, const struct visit_record *visit)
{
    struct sql *sql = &store->sql;
    const int64_t state = write_state(store, host, visit);
    const int64_t id =
        sql_insert(sql, "INSERT INTO visits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0)", "iiiiitr",
                   (int64_t)host, (int64_t)visit->round, (int64_t)visit->position,
                   (int64_t)visit->variant, state, visit->boot_id, visit->seconds);
    uint64_t digest = digest_visit(host, visit->round, visit->variant);

    for (size_t t = 0; t < visit->trials.count; t++) {
        const struct trial_record *trial = &visit->trials.items[t];

        for (size_t r = 0; r < trial->readings.count; r++) {
            const struct reading *reading = &trial->readings.items[r];

            /* Such as a rate over no time: it was not measured. */
            if (!isfinite(reading->value))
                continue;
            const int64_t series = write_series(sql, host, trial->case_index, &reading->metric);
            sql_run(sql, "INSERT INTO samples VALUES (?, ?, ?, ?)", "iiir", id, series,
                    (int64_t)trial->trial, reading->value);
            digest = digest_sample(digest, series, trial->trial, reading->value);
        }
    }
    sql_run(sql, "UPDATE visits SET digest = ? WHERE id = ?", "ii", (int64_t)digest, id);
}

static bool check_visit(const struct store *store, const struct visit_record *visit,
                        struct error *err)
{
    if (visit->round == 0 || visit->variant >= store->variants.count ||
        visit->position >= 2 * store->variants.count)
        return error_set(err, ERROR_FAILED, "round %u has no position %u for variant %u",
                         visit->round, visit->position, visit->variant);
    for (size_t i = 0; i < visit->trials.count; i++) {
        const struct reading *primary = readings_primary(&visit->trials.items[i].readings);

        if (primary && !isfinite(primary->value))
            return error_set(err, ERROR_FAILED, "a trial's '%s' is not a number",
                             primary->metric.name);
    }
    return true;
}

/* What was committed is safe in the log even if this fails. */
static void flush_when_due(struct store *store)
{
    if (clock_now() - store->flushed_at < flush_every_s)
        return;
    sqlite3_wal_checkpoint_v2(store->sql.db, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    store->flushed_at = clock_now();
}

/* Ends the transaction, and unlocks the store. */
static bool finish(struct store *store, struct error *err)
{
    sql_run(&store->sql, "COMMIT", "");

    const bool committed = sql_check(&store->sql, err);
    if (committed)
        flush_when_due(store);
    else
        store_forget_states(store);
    pthread_mutex_unlock(&store->mutex);
    return committed;
}

bool store_commit(struct store *store, uint32_t host, const struct host_record *record,
                  const struct visit_record *visits, size_t count, struct error *err)
{
    struct sql *sql = &store->sql;

    for (size_t i = 0; i < count; i++) {
        if (!check_visit(store, &visits[i], err))
            return false;
    }
    pthread_mutex_lock(&store->mutex);
    sql_run(sql, "BEGIN IMMEDIATE", "");
    write_host(sql, host, record);
    for (size_t i = 0; i < count; i++)
        write_visit(store, host, &visits[i]);
    return finish(store, err);
}

/* Samples and their digests refer to a series by its id, so only names change. */
static void swap_series(struct sql *sql, int64_t host, int64_t case_id, const char *aside)
{
    static const char find[] =
        "SELECT id FROM series WHERE host = ? AND case_id = ? AND metric = ?";
    static const char label[] = "UPDATE series SET metric = ?, is_primary = ? WHERE id = ?";
    const char *name = aside + strlen(METRIC_ASIDE);
    const int64_t hidden = sql_run(sql, find, "iit", host, case_id, aside);
    const int64_t shown = sql_run(sql, find, "iit", host, case_id, name);
    const int64_t primary =
        sql_run(sql, "SELECT is_primary FROM series WHERE id = ?", "i", shown ? shown : hidden);

    sql_run(sql, label, "tii", (const char *)NULL, (int64_t)0, shown);
    sql_run(sql, label, "tii", name, primary, hidden);
    sql_run(sql, label, "tii", aside, (int64_t)0, shown);
}

bool store_swap_aside(struct store *store, uint32_t host, const struct host_record *record,
                      uint32_t case_index, struct error *err)
{
    SCOPED(strlist_release) struct strlist names = {0};
    struct sql *sql = &store->sql;

    pthread_mutex_lock(&store->mutex);
    sql_run(sql, "BEGIN IMMEDIATE", "");
    write_host(sql, host, record);
    sql_read_list(sql,
                  sql_query(sql,
                            "SELECT metric FROM series WHERE host = ? AND case_id = ?"
                            " AND metric GLOB '" METRIC_ASIDE "*'",
                            "ii", (int64_t)host, (int64_t)case_index),
                  &names);
    for (size_t i = 0; i < names.count; i++)
        swap_series(sql, host, case_index, names.items[i]);
    return finish(store, err);
}
