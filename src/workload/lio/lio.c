/* Workload `lio`: the SLOB method on PostgreSQL. pgbench only opens the sessions; each then runs
 * one loop inside the server. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "workload/db/evictor.h"
#include "workload/db/fixture.h"
#include "workload/db/room.h"
#include "workload/db/server.h"
#include "workload/lio/profile.h"
#include "workload/lio/sql.h"

#define SAMPLE_S 0.25
#define STRAY_READS 0.001 /* of the logical reads: more is not a cached run */
#define FEW_READS 0.01    /* and fewer is not a physical one */

enum { INDEX_BYTES_PER_BLOCK = 24, MOST_OUTPUT = 1 << 22, SPARE_S = 600 };

struct lio_visit {
    struct db_server server;
    uint64_t arrivals;
};

static bool load(struct db_server *server, struct error *err)
{
    const struct db *db = server->db;
    SCOPED(buf_release) struct buf sql = {0};
    const struct lio_case *shape = db->fixture->cases[0].parsed;

    lio_sql_load(db->needs.tables, shape->blocks, &sql);
    return db_execute(server, buf_str(&sql), err);
}

static bool set_up(struct workload_fixture *fixture, struct error *err)
{
    const struct lio_case *first = fixture->cases[0].parsed;
    struct db_needs needs = {
        .settings = lio_settings,
        .size_params = "scale or sessions",
        .load_tool = "pgbench",
        .is_serial = true,
        .load = load,
    };

    for (size_t i = 0; i < fixture->case_count; i++) {
        const struct lio_case *shape = fixture->cases[i].parsed;

        needs.longest_trial_s = fmax(needs.longest_trial_s, shape->seconds);
        needs.is_serial &= shape->sessions == 1 && shape->update_pct == 0;
        if (shape->sessions > needs.tables)
            needs.tables = needs.connections = (uint32_t)shape->sessions;
    }
    needs.data_bytes =
        (double)needs.tables * (double)first->blocks * (LIO_BLOCK_BYTES + INDEX_BYTES_PER_BLOCK);
    snprintf(needs.data_key, sizeof needs.data_key, "blocks-%" PRIu32 "x%" PRIu64, needs.tables,
             first->blocks);
    return db_set_up(fixture, &first->db, &needs, err);
}

static void pace(const struct workload_case *a_case, const struct pace_ground *ground,
                 struct workload_pace *out)
{
    const struct lio_case *shape = a_case->parsed;

    db_pace(&shape->db, shape->seconds, shape->update_pct > 0 ? 0 : shape->seconds_in_turns, ground,
            out);
}

static const char *why_not_turns(const struct workload_fixture *fixture,
                                 const struct workload_case *a_case, bool own_clock)
{
    const struct lio_case *shape = a_case->parsed;

    return db_why_not_turns(fixture->state, shape->update_pct > 0, own_clock);
}

static bool start(struct workload_visit *visit, struct error *err)
{
    return db_visit_start(visit, sizeof(struct lio_visit), err);
}

static bool open_visit(struct workload_visit *visit, struct error *err)
{
    const struct db *db = visit->fixture->state;
    const struct lio_case *shape = visit->fixture->cases[0].parsed;
    const double share = fmin((double)db->cache_bytes / (double)db->data_bytes, 1);
    SCOPED(buf_release) struct buf sql = {0};

    if (!start(visit, err) || !db_visit_await(visit, err))
        return false;
    const struct db_server *server = visit->state;

    lio_sql_warm(db->needs.tables, (uint64_t)ceil(share * (double)shape->blocks), &sql);
    return db_execute(server, buf_str(&sql), err) || service_explain(&server->service, err);
}

static bool describe_run(struct workload_visit *visit, const struct lio_case *shape,
                         struct lio_trial trial, struct job *job, struct error *err)
{
    struct lio_visit *state = visit->state;
    const struct workload_fixture *fixture = visit->fixture;
    SCOPED(buf_release) struct buf script = {0};

    trial.arrivals = state->arrivals += shape->sessions;
    /* A guest's instruction count would take in the scan. Other counts lose it with the overhead.
     */
    trial.scans_first = !db_exceeds_cache(fixture->state) && fixture->basis != BASIS_INSTRUCTIONS;
    lio_sql_trial(shape, &trial, &script);
    db_tool_job(&state->server, false, job);
    strlist_add_all(&job->argv, "--no-vacuum", "--transactions=1", "--file=-", NULL);
    strlist_addf(&job->argv, "--client=%" PRIu64, shape->sessions);
    job->input = text_format("%s/trial-%zu.sql", fixture->dir, visit->slot);
    job->timeout_s = fixture->spec->timeout_s > 0
                         ? fixture->spec->timeout_s
                         : service_patience(fixture, shape->seconds + SPARE_S);
    return link_write(fixture->link, job->input, buf_str(&script), script.size, 0600, 0, err);
}

static bool read_profile(struct link *link, const struct job *job, const struct lio_case *shape,
                         struct lio_profile *out, struct error *err)
{
    SCOPED(buf_release) struct buf output = {0};

    return link_read(link, job->output, MOST_OUTPUT, &output, err) &&
           lio_profile_parse(buf_str(&output), shape, out, err);
}

/* A session's work in turns is found once and kept, so that all variants do the same. */
static bool find_units(struct workload_visit *visit, const struct workload_case *a_case,
                       uint64_t *out, struct error *err)
{
    const struct workload_fixture *fixture = visit->fixture;
    const struct lio_case *shape = a_case->parsed;
    const struct lio_trial sample = {.seconds = fmin(shape->seconds_in_turns, SAMPLE_S)};
    SCOPED(mem_free) char *key = text_format("%s/units/%td", fixture->key, a_case - fixture->cases);
    SCOPED(job_release) struct job job = {.output = text_format("%s/untimed.out", fixture->dir)};
    struct lio_profile profile;

    *out = checkpoint_count(fixture->checkpoint, "%s", key);
    if (*out > 0)
        return true;
    if (!describe_run(visit, shape, sample, &job, err) ||
        !link_run_step(fixture->link, &job, err) ||
        !read_profile(fixture->link, &job, shape, &profile, err))
        return false;
    *out = (uint64_t)ceil(profile.reads / profile.db_time_s * shape->seconds_in_turns);
    checkpoint_save_count(fixture->checkpoint, *out, "%s", key);
    return true;
}

static bool describe(struct workload_visit *visit, const struct workload_case *a_case,
                     struct trial *out, struct error *err)
{
    struct db_server *server = visit->state;
    const struct lio_case *shape = a_case->parsed;
    struct lio_trial trial = {.seconds = visit->purpose == PURPOSE_OVERHEAD ? 0 : shape->seconds};

    trial.seed = db_next_seed(server, visit);
    if (visit->purpose == PURPOSE_BESIDE_TURNS)
        trial.seconds = shape->seconds_in_turns / SERVICE_BESIDE_DIVISOR;
    if (visit->purpose == PURPOSE_IN_TURNS) {
        if (!find_units(visit, a_case, &trial.units, err))
            return service_explain(&server->service, err);
        service_share_turns(&server->service, LIO_START_MARK, &out->job);
    }
    out->is_client = true;
    return db_evictor_aim(server, err) && describe_run(visit, shape, trial, &out->job, err);
}

static void check_caching(const struct db *db, const struct lio_case *shape,
                          const struct lio_profile *profile)
{
    const double share = lio_physical_reads(profile) / lio_logical_reads(profile);
    const char *cache = shape->db.cache.text;

    if (!db_exceeds_cache(db) && share > STRAY_READS)
        notes_add(db->fixture->notes, "not-cached",
                  "With cache=%s the run was meant to be cached, but over 0.1%% of a trial's reads "
                  "missed the cache, and each miss is a system call. Raise cache.",
                  cache);
    if (db_exceeds_cache(db) && share < FEW_READS)
        notes_add(db->fixture->notes, "cached-after-all",
                  "With cache=%s and sessions=%" PRIu64
                  " under 1%% of a trial's reads were physical: the "
                  "tables in use fit the cache. Lower cache for a physical I/O test.",
                  cache, shape->sessions);
    db_check_disk_reads(db, lio_physical_reads(profile), profile->disk_bytes);
}

static bool read_trial(struct workload_visit *visit, const struct workload_case *a_case,
                       const struct trial *trial, const struct job_result *result,
                       struct trial_outcome *out, struct error *err)
{
    struct lio_profile profile;

    if (!read_profile(visit->fixture->link, &trial->job, a_case->parsed, &profile, err))
        return false;
    if (visit->purpose == PURPOSE_IN_TURNS)
        lio_profile_add_rates(&profile, result->wall_s, &out->readings);
    else
        lio_profile_add_readings(&profile, &out->readings);
    out->units = lio_logical_reads(&profile);
    check_caching(visit->fixture->state, a_case->parsed, &profile);
    return true;
}

const struct workload_ops workload_lio = {
    .name = "lio",
    .summary = "logical or physical block reads inside a private PostgreSQL server (SLOB's method)",
    .unit_of_work = "logical read",
    .costs = "logical_reads server_user server_sys",
    .params = lio_params,
    .param_count = LIO_PARAM_COUNT,
    .parsed_size = sizeof(struct lio_case),
    .slicing = SLICING_WITH_SERVICE,
    .budget_s = 300,
    .parse = lio_case_parse,
    .pace = pace,
    .set_up = set_up,
    .why_not_turns = why_not_turns,
    .start = start,
    .open = open_visit,
    .describe = describe,
    .read = read_trial,
    .explain = db_visit_explain,
    .close = db_visit_close,
    .tear_down = db_tear_down,
};
