/* What a run asks of its own results file in order to carry on. */
#include <stdlib.h>

#include "base/text.h"
#include "store/store.h"
#include "store/writer.h"

static void recall_record(struct sql *sql, int64_t host, struct host_record *record)
{
    sqlite3_stmt *row = sql_query(sql, "SELECT name, basis FROM hosts WHERE id = ?", "i", host);

    while (sql_next(sql, row)) {
        if (*sql_text(row, 0))
            text_assign(&record->name, sql_text(row, 0));
        if (!basis_parse(sql_text(row, 1), &record->basis))
            sql_damaged(sql, "a host's basis is unknown");
    }
    format_read_facts(sql, host, &record->facts);
    format_read_notes(sql, host, &record->notes);
    format_read_checkpoint(sql, host, &record->checkpoint.stored);
}

static void recall_history(struct sql *sql, int64_t host, struct host_history *history)
{
    sqlite3_stmt *row =
        sql_query(sql, "SELECT count(*), total(seconds) FROM visits WHERE host = ?", "i", host);

    while (sql_next(sql, row)) {
        history->visits = (uint32_t)sqlite3_column_int64(row, 0);
        history->seconds = sqlite3_column_double(row, 1);
    }
    row =
        sql_query(sql,
                  "SELECT round, case_id, variant, value, better = 'higher' FROM samples"
                  " CROSS JOIN series ON series.id = series CROSS JOIN visits ON visits.id = visit"
                  " WHERE is_primary AND series.host = ? AND metric NOT GLOB '" METRIC_ASIDE "*'"
                  " ORDER BY samples.rowid",
                  "i", host);
    while (sql_next(sql, row)) {
        const struct metric metric = {.better = sqlite3_column_int(row, 4) ? BETTER_HIGHER
                                                                           : BETTER_LOWER};

        *VEC_ADD(&history->burdens) = (struct stored_burden){
            .round = (uint32_t)sqlite3_column_int64(row, 0),
            .case_index = (uint32_t)sqlite3_column_int64(row, 1),
            .variant = (uint32_t)sqlite3_column_int64(row, 2),
            .burden = metric_burden(&metric, sqlite3_column_double(row, 3)),
        };
    }
}

bool store_recall(struct store *store, uint32_t host, struct host_record *record,
                  struct host_history *history, struct error *err)
{
    pthread_mutex_lock(&store->mutex);
    recall_record(&store->sql, host, record);
    recall_history(&store->sql, host, history);
    const bool recalled = sql_check(&store->sql, err);
    pthread_mutex_unlock(&store->mutex);
    return recalled;
}

bool store_totals(struct store *store, struct store_totals *out, struct error *err)
{
    struct sql *sql = &store->sql;

    pthread_mutex_lock(&store->mutex);
    out->visits = (uint32_t)sql_run(sql, "SELECT count(*) FROM visits", "");
    out->rounds = (uint32_t)sql_run(
        sql, "SELECT count(*) FROM (SELECT 1 FROM visits GROUP BY host, round HAVING count(*) = ?)",
        "i", (int64_t)(2 * store->variants.count));
    const bool counted = sql_check(sql, err);
    pthread_mutex_unlock(&store->mutex);
    return counted;
}

void host_record_release(struct host_record *record)
{
    free(record->name);
    strmap_release(&record->facts);
    checkpoint_release(&record->checkpoint);
    notes_release(&record->notes);
    *record = (struct host_record){0};
}
