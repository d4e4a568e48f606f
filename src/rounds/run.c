#include "rounds/run.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "rounds/host.h"

struct runner {
    struct host host;
    pthread_t thread;
    bool opened, threaded, ok;
    char *boot_id; /* NULL if unknown */
    struct error err;
};

static void *run_host(void *context)
{
    struct runner *runner = context;

    runner->ok = host_run(&runner->host, &runner->err);
    return NULL;
}

static void *identify_host(void *context)
{
    struct runner *runner = context;
    struct target *target = &runner->host.connection.target;

    if (target->ops && target->ops->identify)
        runner->boot_id = target->ops->identify(target);
    return NULL;
}

static const char *name_of(const struct runner *runner)
{
    const struct host *host = &runner->host;

    return host->record.name ? host->record.name : host->spec->targets.items[host->index];
}

static bool open_hosts(struct runner *runners, size_t count, struct error *err)
{
    for (struct runner *runner = runners; runner < runners + count; runner++) {
        struct host *host = &runner->host;

        runner->opened = host_open(host, &runner->err);
        if (!runner->opened && runner->err.kind == ERROR_USAGE) {
            *err = runner->err;
            return false;
        }
        notes_remove(&host->record.notes, NOTE_HOST_FAILED);
        /* Two ports or users of one name are two hosts. */
        for (const struct runner *other = runners; other < runner; other++) {
            if (text_equal(name_of(other), name_of(runner)))
                text_assign(&host->record.name, host->spec->targets.items[host->index]);
        }
    }
    return true;
}

static void on_all_at_once(struct runner *runners, size_t count, void *(*work)(void *))
{
    for (struct runner *runner = runners; runner < runners + count; runner++) {
        runner->threaded =
            runner->opened && count > 1 && pthread_create(&runner->thread, NULL, work, runner) == 0;
        if (runner->opened && !runner->threaded)
            work(runner);
    }
    for (size_t i = 0; i < count; i++) {
        if (runners[i].threaded)
            pthread_join(runners[i].thread, NULL);
    }
}

static bool share_cpus(const struct runner *a, const struct runner *b)
{
    return (a->host.connection.target.is_this_machine &&
            b->host.connection.target.is_this_machine) ||
           (a->boot_id && text_equal(a->boot_id, b->boot_id));
}

static bool check_apart(struct runner *runners, size_t count, struct error *err)
{
    const struct strlist *addresses = &runners->host.spec->targets;

    if (count > 1)
        on_all_at_once(runners, count, identify_host);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (share_cpus(&runners[i], &runners[j]))
                return error_set(
                    err, ERROR_USAGE,
                    "the targets '%s' and '%s' are one machine, and would disturb each "
                    "other; run them one after another, and join the results with "
                    "'ktoll report A.ktoll B.ktoll'",
                    addresses->items[j], addresses->items[i]);
        }
    }
    return true;
}

static void record_failure(struct runner *runner)
{
    struct host *host = &runner->host;
    struct error ignored;

    text_assign(&host->record.name, name_of(runner));
    notes_add(&host->record.notes, NOTE_HOST_FAILED, "Host '%s' did not finish: %s",
              name_of(runner), runner->err.message);
    store_commit(host->store, host->index, &host->record, NULL, 0, &ignored);
}

/* One error that names every host that failed. A pause is the least of them, and an interrupt
 * decides the status. */
static bool gather_failures(struct runner *runners, size_t count, struct error *err)
{
    bool ok = true;

    for (struct runner *runner = runners; runner < runners + count; runner++) {
        const enum error_kind kind = runner->err.kind;

        if (runner->ok)
            continue;
        if (count == 1) {
            *err = runner->err;
            return false;
        }
        if (kind != ERROR_PAUSED && kind != ERROR_INTERRUPTED)
            record_failure(runner);
        if (ok)
            error_record(err, kind, "host '%s': %s", name_of(runner), runner->err.message);
        else
            error_add_line(err, "host '%s': %s", name_of(runner), runner->err.message);
        if (!*err->variant)
            error_note_variant(err, runner->err.variant);
        if (err->kind == ERROR_PAUSED || kind == ERROR_INTERRUPTED)
            err->kind = kind;
        ok = false;
    }
    return ok;
}

bool experiment_run(const struct spec *spec, const struct plan *plan, struct store *store,
                    const struct observer *observer, struct error *err)
{
    const size_t count = spec->targets.count;
    SCOPED(mem_free) struct runner *runners = mem_new(count, sizeof *runners);

    for (uint32_t i = 0; i < count; i++)
        runners[i].host = (struct host){spec, plan, store, observer, i};
    bool ok = open_hosts(runners, count, err) && check_apart(runners, count, err);
    if (ok) {
        on_all_at_once(runners, count, run_host);
        ok = gather_failures(runners, count, err);
    }
    for (size_t i = 0; i < count; i++) {
        host_release(&runners[i].host);
        free(runners[i].boot_id);
    }
    return ok;
}

bool experiment_left_traces(const struct spec *spec, struct store *store)
{
    bool left = false;

    for (uint32_t i = 0; i < spec->targets.count; i++) {
        SCOPED(host_record_release) struct host_record record = {0};
        struct host_history history = {0};
        struct error ignored;

        left |= store_recall(store, i, &record, &history, &ignored) && host_is_in_use(&record);
        free(history.burdens.items);
    }
    return left;
}

bool experiment_survey(const struct spec *spec, size_t target_index,
                       const struct observer *observer, struct survey *out, struct error *err)
{
    SCOPED(mem_free) char *run_id = text_format("survey%dt%.0f", getpid(), clock_now() * 1e3);
    SCOPED(checkpoint_release) struct checkpoint checkpoint = {0};
    struct connection connection;
    struct error later;

    if (!connection_open(&connection, spec, target_index, run_id, &checkpoint, observer, err))
        return false;
    const double began = clock_now();
    *out = (struct survey){.host = text_copy(connection.target.host),
                           .offered = connection_offers(&connection)};
    bool ok = connection_enter(&connection, NULL, err) &&
              connection_capture(&connection, &connection.boots[0], NULL, err);
    out->found = connection.seen;
    connection.seen = (struct snapshot){0};
    connection_leave(&connection, ok ? NULL : err);
    out->enter_s = clock_now() - began;
    ok = connection_close(&connection, false, ok ? err : &later) && ok;
    if (!ok)
        survey_release(out);
    return ok;
}

void survey_release(struct survey *survey)
{
    free(survey->host);
    snapshot_release(&survey->found);
    *survey = (struct survey){0};
}
