/* A results file as a dataset. Rows are numbered from 1 without gaps, so an id is an index. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "store/format.h"
#include "store/store.h"

struct loaded_series {
    enum { SET_ASIDE, AS_METRIC, AS_FUNCTION, AS_BUCKET } use;
    uint32_t index; /* in the dataset; for a bucket, of its case */
    double seconds; /* of a bucket */
};

struct loaded_host {
    uint32_t id;
    size_t first_case;
    uint32_t visits_left_out;
    uint32_t layouts; /* or 0 */
};

struct loaded_visit {
    uint32_t round, variant, half, layouts;
    bool counts; /* its round is complete */
    uint64_t stored_digest, digest;
};

struct load {
    struct sql sql;
    struct dataset data;
    size_t cases_per_host;
    VEC(struct loaded_host) hosts;
    VEC(struct loaded_visit) visits;
    VEC(struct loaded_series) series; /* by id - 1 */
};

static void load_release(struct load *load)
{
    sql_close(&load->sql);
    dataset_release(&load->data);
    free(load->hosts.items);
    free(load->visits.items);
    free(load->series.items);
}

static bool host_index(struct load *load, sqlite3_stmt *row, int column, uint32_t *out)
{
    for (uint32_t i = 0; i < load->hosts.count; i++) {
        if (load->hosts.items[i].id == sqlite3_column_int64(row, column)) {
            *out = i;
            return true;
        }
    }
    sql_damaged(&load->sql, "a host is missing");
    return false;
}

/* For a column that holds the id of one of `count` rows. */
static bool row_index(struct load *load, sqlite3_stmt *row, int column, size_t count, uint32_t *out)
{
    const int64_t id = sqlite3_column_int64(row, column);

    if (id < 1 || (uint64_t)id > count) {
        sql_damaged(&load->sql, "a row refers to one that is missing");
        return false;
    }
    *out = (uint32_t)(id - 1);
    return true;
}

static void load_hosts(struct load *load)
{
    struct sql *sql = &load->sql;
    struct dataset *data = &load->data;
    sqlite3_stmt *row = sql_query(sql, "SELECT id, name, basis FROM hosts ORDER BY id", "");

    while (sql_next(sql, row)) {
        struct loaded_host *host = VEC_ADD(&load->hosts);
        enum basis basis = BASIS_HARDWARE;

        if (!basis_parse(sql_text(row, 2), &basis))
            sql_damaged(sql, "a host's basis is unknown");
        const uint32_t index = dataset_new_host(data, sql_text(row, 1), basis);
        host->id = (uint32_t)sqlite3_column_int64(row, 0);
        host->first_case = data->cases.count;
        format_read_facts(sql, host->id, &data->hosts.items[index].facts);
        /* Without a target it would not count as unfinished. */
        if (!strmap_get(&data->hosts.items[index].facts, HOST_FACT_TARGET))
            strmap_set(&data->hosts.items[index].facts, HOST_FACT_TARGET, "unopened");
        const char *layouts = strmap_get(&data->hosts.items[index].facts, HOST_FACT_LAYOUTS);
        host->layouts = layouts ? (uint32_t)strtoul(layouts, NULL, 10) : 0;
        format_read_cases(sql, index, data);
        load->cases_per_host = data->cases.count - host->first_case;
        for (size_t i = 0; i < load->cases_per_host; i++) {
            SCOPED(mem_free) char *key = text_format(HOST_FACT_UNIT "%zu", i);

            data->cases.items[host->first_case + i].own_unit =
                text_copy(strmap_get(&data->hosts.items[index].facts, key));
        }
    }
}

static enum turn_taking turns_of(const struct strmap *facts, uint32_t case_id, const char *metric)
{
    SCOPED(mem_free) char *key = text_format(HOST_FACT_TURNS "%u", case_id);
    SCOPED(strlist_release) struct strlist names = {0};
    const char *taken = strmap_get(facts, key);

    if (!taken)
        return strmap_get(facts, HOST_FACT_TURNS_RECORDED) ? TURNS_NOT_TAKEN : TURNS_UNKNOWN;
    strlist_split(&names, taken, ",");
    return text_equal(taken, "*") || strlist_find(&names, metric, NULL) ? TURNS_TAKEN
                                                                        : TURNS_NOT_TAKEN;
}

/* In the order of the cases, whatever order they first ran in. */
static void load_series(struct load *load)
{
    struct sql *sql = &load->sql;
    const size_t count = (size_t)sql_run(sql, "SELECT count(*) FROM series", "");
    sqlite3_stmt *row = sql_query(sql,
                                  "SELECT id, host, case_id, metric, unit, better, is_primary,"
                                  " can_be_zero, resolution_pct FROM series ORDER BY 2, 3, 1",
                                  "");
    uint32_t index, host, case_id;
    size_t found = 0;

    while (load->series.count < count)
        (void)VEC_ADD(&load->series);
    while (sql_next(sql, row) && row_index(load, row, 0, count, &index) &&
           host_index(load, row, 1, &host) &&
           sql_index(sql, row, 2, load->cases_per_host, &case_id)) {
        const bool higher = text_equal(sql_text(row, 5), "higher");
        const struct metric metric = {
            .name = sql_text(row, 3),
            .unit = sql_text(row, 4),
            .better = higher ? BETTER_HIGHER : BETTER_LOWER,
            .primary = sqlite3_column_int(row, 6) != 0,
            .can_be_zero = sqlite3_column_int(row, 7) != 0,
            .resolution_pct = sqlite3_column_double(row, 8),
        };

        if (!higher && !text_equal(sql_text(row, 5), "lower"))
            sql_damaged(sql, "a metric has no direction");
        found++;
        if (text_starts(metric.name, METRIC_ASIDE))
            continue;
        if (text_starts(metric.name, METRIC_BUCKET)) {
            load->series.items[index] = (struct loaded_series){
                AS_BUCKET, (uint32_t)load->hosts.items[host].first_case + case_id,
                strtod(metric.name + strlen(METRIC_BUCKET), NULL)};
            if (!(load->series.items[index].seconds > 0))
                sql_damaged(sql, "a latency is not a time");
            continue;
        }
        if (text_starts(metric.name, METRIC_FUNCTION)) {
            load->series.items[index] =
                (struct loaded_series){AS_FUNCTION, (uint32_t)load->data.functions.count};
            *VEC_ADD(&load->data.functions) =
                (struct data_function){(uint32_t)load->hosts.items[host].first_case + case_id,
                                       text_copy(metric.name + strlen(METRIC_FUNCTION))};
            continue;
        }
        load->series.items[index] =
            (struct loaded_series){AS_METRIC, (uint32_t)load->data.series.count};
        *VEC_ADD(&load->data.series) = (struct data_series){
            (uint32_t)load->hosts.items[host].first_case + case_id, metric_copy(&metric),
            turns_of(&load->data.hosts.items[host].facts, case_id, metric.name)};
    }
    if (found != count)
        sql_damaged(sql, "a metric is missing");
}

static void load_states(struct load *load)
{
    struct sql *sql = &load->sql;
    sqlite3_stmt *row = sql_query(sql,
                                  "SELECT host, variant, text, digest FROM"
                                  " (SELECT host, variant, snapshot, min(id) FROM states"
                                  "  GROUP BY host, variant)"
                                  " LEFT JOIN snapshots ON snapshots.id = snapshot ORDER BY 1, 2",
                                  "");
    const size_t variants = load->data.variants.count;
    uint32_t host, variant;

    while (sql_next(sql, row) && host_index(load, row, 0, &host) &&
           sql_index(sql, row, 1, variants, &variant)) {
        struct data_state *state = dataset_state(&load->data, host, variant);

        if (sqlite3_column_type(row, 2) == SQLITE_NULL)
            continue;
        text_assign(&state->snapshot, sql_text(row, 2));
        if (digest_text(state->snapshot) != (uint64_t)sqlite3_column_int64(row, 3))
            sql_damaged(sql, "a captured state has changed");
    }
    row = sql_query(sql,
                    "SELECT host, variant, subject, wanted, via, action, evidence, verified"
                    " FROM proofs CROSS JOIN states ON states.id = state ORDER BY proofs.rowid",
                    "");
    while (sql_next(sql, row) && host_index(load, row, 0, &host) &&
           sql_index(sql, row, 1, variants, &variant))
        proofs_add(&dataset_state(&load->data, host, variant)->proofs, sql_text(row, 2),
                   sql_text(row, 3), sql_text(row, 4), sql_text(row, 5), sql_text(row, 6),
                   sqlite3_column_int(row, 7) != 0);
}

static void load_visits(struct load *load)
{
    struct sql *sql = &load->sql;
    const size_t variants = load->data.variants.count;
    sqlite3_stmt *row = sql_query(sql,
                                  "SELECT id, host, variant, round, digest, (host, round) NOT IN"
                                  " (SELECT host, round FROM visits GROUP BY host, round"
                                  "  HAVING count(*) != ?), position FROM visits ORDER BY id",
                                  "i", (int64_t)(2 * variants));
    uint32_t host, variant;

    while (sql_next(sql, row) && host_index(load, row, 1, &host) &&
           sql_index(sql, row, 2, variants, &variant)) {
        struct loaded_visit *visit = VEC_ADD(&load->visits);

        if (sqlite3_column_int64(row, 0) != (int64_t)load->visits.count)
            sql_damaged(sql, "a visit is missing");
        visit->variant = variant;
        visit->round = (uint32_t)sqlite3_column_int64(row, 3);
        visit->half = (uint64_t)sqlite3_column_int64(row, 6) >= variants;
        visit->layouts = load->hosts.items[host].layouts;
        if (visit->round == 0 || visit->round > load->visits.count)
            sql_damaged(sql, "a visit has no such round");
        visit->stored_digest = (uint64_t)sqlite3_column_int64(row, 4);
        visit->digest = digest_visit(load->hosts.items[host].id, visit->round, variant);
        visit->counts = sqlite3_column_int(row, 5) != 0;
        if (visit->counts)
            dataset_state(&load->data, host, variant)->visits++;
        else
            load->hosts.items[host].visits_left_out++;
    }
}

/* A layout's offset is the same in all its rounds, so together they are one observation. */
static void keep_sample(struct dataset *data, const struct loaded_visit *visit,
                        struct loaded_series series, struct sample sample, uint32_t most_trials)
{
    uint32_t replicate = 2 * (visit->round - 1) + visit->half;

    if (visit->layouts) {
        replicate = layout_of_round(visit->round, visit->layouts);
        sample.round = replicate + 1;
        sample.trial += (visit->round - 1) / visit->layouts * most_trials;
    }
    if (series.use == AS_METRIC)
        *VEC_ADD(&data->samples) = sample;
    else if (series.use == AS_FUNCTION)
        *VEC_ADD(&data->function_samples) =
            (struct function_sample){sample.value, series.index, visit->variant, replicate};
    else if (series.use == AS_BUCKET)
        *VEC_ADD(&data->bucket_samples) = (struct bucket_sample){{series.seconds, sample.value},
                                                                 series.index,
                                                                 visit->variant,
                                                                 sample.round,
                                                                 sample.trial};
}

static void load_samples(struct load *load)
{
    struct sql *sql = &load->sql;
    const bool has_layouts = load->visits.count && load->visits.items[0].layouts;
    const uint32_t most_trials =
        has_layouts ? (uint32_t)sql_run(sql, "SELECT max(trial) FROM samples", "") : 0;
    sqlite3_stmt *row =
        sql_query(sql, "SELECT visit, series, trial, value FROM samples ORDER BY rowid", "");
    uint32_t visit_index, series;

    while (sql_next(sql, row) && row_index(load, row, 0, load->visits.count, &visit_index) &&
           row_index(load, row, 1, load->series.count, &series)) {
        struct loaded_visit *visit = &load->visits.items[visit_index];
        const struct sample sample = {
            .value = sqlite3_column_double(row, 3),
            .series = load->series.items[series].index,
            .round = visit->round,
            .trial = (uint32_t)sqlite3_column_int64(row, 2),
            .variant = visit->variant,
        };

        visit->digest = digest_sample(visit->digest, series + 1, sample.trial, sample.value);
        if (visit->counts)
            keep_sample(&load->data, visit, load->series.items[series], sample, most_trials);
    }
    for (size_t i = 0; i < load->visits.count; i++) {
        if (load->visits.items[i].digest != load->visits.items[i].stored_digest)
            sql_damaged(sql, "a visit's samples have changed");
    }
}

static void load_notes(struct load *load)
{
    struct dataset *data = &load->data;

    format_read_notes(&load->sql, WHOLE_RUN, &data->notes);
    for (size_t i = 0; i < load->hosts.count; i++) {
        const uint32_t left_out = load->hosts.items[i].visits_left_out;
        SCOPED(notes_release) struct notes own = {0};

        format_read_notes(&load->sql, load->hosts.items[i].id, &own);
        if (left_out)
            notes_add(&own, "incomplete-round",
                      "%u visit%s of an unfinished round %s left out; 'ktoll resume' completes it.",
                      left_out, left_out == 1 ? "" : "s", left_out == 1 ? "is" : "are");
        notes_merge_part(&data->notes, &own,
                         load->hosts.count > 1 ? data->hosts.items[i].name : NULL,
                         (struct note_scope){(uint32_t)load->hosts.items[i].first_case,
                                             (uint32_t)load->cases_per_host});
    }
    /* A run that is killed has no time to say that a target never answered. */
    const char *targets = strmap_get(&data->facts, FACT_TARGETS);
    if (targets && load->hosts.count < strtoul(targets, NULL, 10))
        notes_add(&data->notes, NOTE_TARGET_MISSING, "Only %zu of the %s targets left any result.",
                  load->hosts.count, targets);
}

static bool open_to_read(const char *path, struct sql *sql, struct error *err)
{
    SCOPED(mem_free) char *real = realpath(path, NULL);
    SCOPED(mem_free) char *log = text_format("%s-wal", real ? real : path);
    SCOPED(mem_free) char *journal = text_format("%s-journal", real ? real : path);
    bool has_log;

    if (!format_identify(path, &has_log, err))
        return false;
    /* SQLite would want to write to a killed run's file: a new log if it was copied without its
     * own, or to undo a change to or from the log, which touches no data. */
    const bool is_all_there = access(log, F_OK) != 0 && (has_log || access(journal, F_OK) == 0);
    sql_open(sql, path, SQLITE_OPEN_READONLY, is_all_there ? "immutable=1" : NULL);
    return true;
}

bool store_load(const char *path, struct dataset *out, struct error *err)
{
    SCOPED(load_release) struct load load = {.data.paired = true};
    struct sql *sql = &load.sql;

    if (!open_to_read(path, sql, err))
        return false;
    /* One transaction, so that a run's commits cannot fall between the queries. */
    sql_script(sql, "BEGIN");
    format_read_variants(sql, &load.data.variants);
    format_read_facts(sql, WHOLE_RUN, &load.data.facts);
    sql_read_map(sql, sql_query(sql, "SELECT ?, id FROM run", "t", FACT_RUN_ID), &load.data.facts);
    strmap_set(&load.data.facts, FACT_FILE, path);
    load_hosts(&load);
    load_series(&load);
    load_states(&load);
    load_visits(&load);
    load_samples(&load);
    load_notes(&load);
    if (!sql_check(sql, err))
        return false;
    *out = load.data;
    load.data = (struct dataset){0};
    return true;
}
