#include "workload/db/fixture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "base/units.h"
#include "link/files.h"
#include "workload/db/data.h"
#include "workload/db/settings.h"

#define CASE_S 2.0 /* of trials in each visit: about what starting and warming a server takes */

enum { MOST_TRIALS = 10, NOBODY = 65534 };

/* Not the user of a system instance, whose files a server could then write. */
static uint32_t unprivileged_uid(struct link *link)
{
    SCOPED(buf_release) struct buf users = {0};
    struct error ignored;

    if (!link_read(link, "/etc/passwd", 1 << 20, &users, &ignored))
        return NOBODY;
    SCOPED(mem_free) char *entry = text_field(buf_str(&users), "nobody");
    const char *colon = entry ? strchr(entry, ':') : NULL;
    const uint32_t uid = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;

    return uid ? uid : NOBODY;
}

static bool is_installed(struct link *link, const char *program)
{
    SCOPED(mem_free) char *path = NULL;
    struct error ignored;

    return link_find_program(link, program, DB_SERVER_FOLDERS, &path, &ignored) && path;
}

static const struct db_kind *default_kind(struct link *link)
{
    return !is_installed(link, "mariadbd") && is_installed(link, "mysqld") ? &db_mysql
                                                                           : &db_mariadb;
}

static bool find_programs(struct db *db, struct error *err)
{
    const char *tool = db->needs.load_tool;

    return db->kind->find(db, err) &&
           db_find_program(db, tool, NULL, text_equal(tool, "sysbench") ? tool : db->kind->package,
                           &db->tool_program, err);
}

static bool make_folder(struct db *db, struct error *err)
{
    const struct workload_fixture *fixture = db->fixture;
    const struct buf *shape = &db->settings.for_loading;

    if (db_is_private(db) && link_facts(fixture->link)->uid == 0)
        db->uid = unprivileged_uid(fixture->link);
    if (shape->size)
        db->dir = text_format("%s/%s-%s-%" PRIx64, fixture->scratch, db->kind->name,
                              db->needs.data_key, hash_bytes(shape->data, shape->size));
    else if (db_is_private(db))
        db->dir = text_format("%s/%s-%s", fixture->scratch, db->kind->name, db->needs.data_key);
    else
        db->dir = text_format("%s/server-%" PRIx64 "-%s", fixture->scratch,
                              hash_bytes(db->params->server, strlen(db->params->server)),
                              db->needs.data_key);
    return (!db->uid || link_make_dir(fixture->link, fixture->scratch, 0711, 0, err)) &&
           link_make_dir(fixture->link, db->dir, db->uid ? 0711 : 0700, 0, err);
}

static void add_client_state(const struct db *db, struct buf *out)
{
    static const char *const fields[] = {"Speculation_Store_Bypass", "SpeculationIndirectBranch"};

    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        SCOPED(mem_free)
        char *value = text_field(link_facts(db->fixture->link)->task_state, fields[i]);

        if (value)
            buf_printf(out, "; %s: %s", fields[i], value);
    }
}

static void record_arrangement(const struct db *db)
{
    SCOPED(buf_release) struct buf text = {0};

    if (db_is_private(db)) {
        buf_printf(&text, "%s %s ran on CPUs %s, with a cache of ", db->kind->name, db->version,
                   db->placement.server);
        format_size(&text, db->cache_bytes);
        buf_puts(&text, " for ");
    } else {
        buf_printf(&text, "%s was not restarted, verified or timed by ktoll, and held ",
                   db->params->server);
    }
    format_size(&text, db->data_bytes);
    buf_printf(&text, " of data. %s ran on CPUs %s, with no process switch", db->needs.load_tool,
               db->placement.client);
    add_client_state(db, &text);
    if (db->settings.sources.size)
        buf_printf(&text, ". The server's settings came from %s", buf_str(&db->settings.sources));
    notes_add(db->fixture->notes, NOTE_ARRANGEMENT, "%s.", buf_str(&text));
}

/* A server's or a client's complaint could quote the statement that sets the password. */
static bool hide_password(const struct db *db, struct error *err)
{
    if (!db_is_private(db) || !db->password)
        return false;
    for (char *at = err->message; (at = strstr(at, db->password));)
        memset(at, '*', strlen(db->password));
    return false;
}

static uint32_t count_trials(double longest_trial_s)
{
    return (uint32_t)fmin(fmax(CASE_S / longest_trial_s, 1), MOST_TRIALS);
}

void db_pace(const struct db_params *params, double whole_s, double in_turns_s,
             const struct pace_ground *ground, struct workload_pace *out)
{
    const bool is_below_data = params->cache.share > 0 && params->cache.share < 1;

    *out = (struct workload_pace){.trial_s = whole_s,
                                  .count_trials = count_trials,
                                  .open_s = ground->basis == BASIS_HARDWARE ? 0.7 : 10,
                                  .omitted = "loading the database"};
    if (ground->may_take_turns && in_turns_s > 0 && !params->server && !is_below_data) {
        out->trial_s = in_turns_s * (1 + 1.0 / SERVICE_BESIDE_DIVISOR);
        out->trials = 1;
    }
    /* The guest's clock then goes by its instructions. */
    if (ground->basis == BASIS_INSTRUCTIONS)
        out->trial_s = 0;
}

bool db_set_up(struct workload_fixture *fixture, const struct db_params *params,
               const struct db_needs *needs, struct error *err)
{
    struct db *db = fixture->state = mem_new(1, sizeof *db);

    db->fixture = fixture;
    db->needs = *needs;
    db->params = params;
    db->kind = params->kind ? params->kind : default_kind(fixture->link);
    fixture->takes_short_trials = true;
    fixture->trials = count_trials(needs->longest_trial_s);
    if (!db_is_private(db) && fixture->changes_processes) {
        error_record(err, ERROR_STATE,
                     "a process switch or --env cannot reach a server that is already running");
        return error_hint(err, "Leave out 'server', or choose switches with --via knob or boot.");
    }
    if (!db_is_private(db))
        fixture->slots = 1;
    if (!find_programs(db, err) || !db_settings_adopt(db, err) ||
        !placement_choose(fixture->link, fixture->spec->cpus, &params->client_cpus, &db->placement,
                          err) ||
        !make_folder(db, err))
        return false;
    if (!(db_is_private(db) ? db_provide_copies(db, err) : db_provide_schema(db, err)))
        return hide_password(db, err);
    if (needs->is_serial && !db_exceeds_cache(db))
        placement_narrow_server(&db->placement);
    record_arrangement(db);
    return true;
}

void db_tear_down(struct workload_fixture *fixture)
{
    struct db *db = fixture->state;

    if (!db)
        return;
    if (!db_is_private(db))
        db_drop_schema(db);
    free(db->server_program);
    free(db->init_program);
    free(db->sql_program);
    free(db->ping_program);
    free(db->tool_program);
    free(db->version);
    free(db->dir);
    free(db->password);
    free(db->schema);
    db_settings_release(&db->settings);
    placement_release(&db->placement);
    free(db);
    fixture->state = NULL;
}
