#include "rounds/fixture.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "link/files.h"
#include "rounds/host.h"

static const char *scratch_base(const struct host *host)
{
    const struct target *target = &host->connection.target;
    const char *chosen = target->always_boots ? NULL : host->spec->target.scratch;

    return chosen ? chosen : target->scratch ? target->scratch : "/var/tmp";
}

/* The same after every boot and resume. */
static char *lasting_scratch(const struct host *host)
{
    return text_format("%s/ktoll-%s-%" PRIu32, scratch_base(host), host->connection.target.run_id,
                       host->index);
}

static bool make_scratch(struct host *host, struct error *err)
{
    const struct target *target = &host->connection.target;
    struct link *link = host->connection.link;

    if (host->boots) {
        host->scratch = lasting_scratch(host);
    } else {
        /* A name of its own, since the guardian of a killed run may still be removing the last. */
        struct random random = random_stream((uint64_t)(clock_now() * 1e9), host->index);

        host->scratch = text_format("%s/ktoll-%s-%06" PRIx64, scratch_base(host), target->run_id,
                                    random_next(&random) & 0xffffff);
        if (!link_remove_at_exit(link, host->scratch, err))
            return false;
    }
    return link_make_dir(link, host->scratch, 0700, 0, err) ||
           error_hint(err, "Name another folder for scratch files with --scratch.");
}

static bool changes_processes(const struct host *host)
{
    bool changes = false;

    for (size_t i = 0; i < host->spec->variants.count; i++) {
        changes |= host->spec->variants.items[i].env.count > 0;
        for (size_t j = 0; j < PROCESS_SWITCH_COUNT; j++)
            changes |= host->recipes[i].switches[j] != SWITCH_INHERIT;
    }
    return changes;
}

static bool set_up(struct host *host, size_t index, struct error *err)
{
    const struct case_group *group = &host->plan->groups.items[index];
    const struct target *target = &host->connection.target;
    const size_t variants = host->spec->variants.count;
    const struct workload_ops *ops = group->workload->ops;
    struct fixture *fixture = &host->fixtures[index];

    fixture->first_case = group->first;
    fixture->dir = text_format("%s/%zu", host->scratch, index);
    fixture->key = text_format("site-%zu", index);
    fixture->cases = mem_new(group->count, sizeof *fixture->cases);
    for (size_t i = 0; i < group->count; i++) {
        fixture->cases[i].warm_entry = mem_new(variants, sizeof(uint32_t));
        fixture->cases[i].whole = mem_new(variants, sizeof(struct whole_run));
    }
    fixture->workload = (struct workload_fixture){
        .spec = group->workload,
        .cases = &host->plan->cases.items[group->first],
        .case_count = group->count,
        .variant_count = variants,
        .basis = target->basis,
        .slice_s = host->spec->slice_s,
        .scratch = host->scratch,
        .dir = fixture->dir,
        .work_dir = target->work_dir,
        .link = host->connection.link,
        .checkpoint = &host->record.checkpoint,
        .key = fixture->key,
        .notes = &host->record.notes,
        .observer = host->observer,
        .changes_processes = changes_processes(host),
        /* What --setup starts would clash with its own copy. */
        .slots = host->can_coexist && !group->workload->setup ? variants : 1,
    };
    if (!link_make_dir(fixture->workload.link, fixture->dir, 0700, 0, err))
        return false;
    host->fixtures_begun++;
    return !ops->set_up || ops->set_up(&fixture->workload, err);
}

bool fixtures_set_up(struct host *host, struct error *err)
{
    host->fixtures = mem_new(host->plan->groups.count, sizeof *host->fixtures);
    if (!make_scratch(host, err))
        return false;
    for (size_t i = 0; i < host->plan->groups.count; i++) {
        if (!set_up(host, i, err))
            return false;
    }
    return true;
}

void fixtures_remove_scratch(struct host *host)
{
    const bool was_shielded = interrupt_shield(true);
    struct error ignored;

    /* A guest's disk goes with the guest. A boot that failed has left no link. */
    if (!host->connection.target.always_boots &&
        (host->connection.link || connection_enter(&host->connection, NULL, &ignored))) {
        SCOPED(mem_free) char *path = lasting_scratch(host);

        link_remove(host->connection.link, path, &ignored);
    }
    interrupt_shield(was_shielded);
}

void fixtures_add_notes(struct host *host)
{
    for (size_t i = 0; i < host->fixtures_begun; i++) {
        const struct fixture *fixture = &host->fixtures[i];
        /* Below that, a few ticks could decide. */
        const double least_s = 0.1;

        if (fixture->outside_cpu_s < least_s ||
            fixture->outside_cpu_s < fixture->inside_cpu_s / 3 ||
            fixture->outside_cpu_s < fixture->wall_s / 5)
            continue;
        notes_add(&host->record.notes, "outside-work",
                  "Over a quarter of the machine's CPU time during the trials was spent outside "
                  "the measured process tree. If the command is a client of a server, that work is "
                  "not in its user and system time, and a process switch does not reach it: start "
                  "the server with --setup. If not, something else was running and added noise.");
    }
}

/* Ctrl-C breaks the link, and the agent cannot undo what a workload did outside its scratch. */
static void mend_link(struct host *host)
{
    struct connection *connection = &host->connection;
    bool wanted = false;
    struct error ignored;

    for (size_t i = 0; i < host->fixtures_begun; i++)
        wanted |= host->fixtures[i].workload.tears_down_on_target;
    if (!wanted || connection->target.always_boots || !connection->link ||
        !link_is_broken(connection->link))
        return;
    connection_leave(connection, NULL);
    connection_enter(connection, NULL, &ignored);
}

void fixtures_release(struct host *host)
{
    const bool was_shielded = interrupt_shield(true);

    mend_link(host);
    for (size_t i = 0; host->fixtures && i < host->plan->groups.count; i++) {
        struct fixture *fixture = &host->fixtures[i];

        fixture->workload.link = host->connection.link;
        if (i < host->fixtures_begun && fixture->workload.spec->ops->tear_down)
            fixture->workload.spec->ops->tear_down(&fixture->workload);
        for (size_t j = 0; j < fixture->workload.case_count; j++) {
            free(fixture->cases[j].warm_entry);
            free(fixture->cases[j].whole);
        }
        free(fixture->cases);
        free(fixture->dir);
        free(fixture->key);
    }
    free(host->fixtures);
    host->fixtures = NULL;
    host->fixtures_begun = 0;
    interrupt_shield(was_shielded);
}

static char *checkpoint_key(const struct fixture *fixture, size_t case_index, const char *what)
{
    return text_format("case-%zu/%s", fixture->first_case + case_index, what);
}

const char *fixture_recall(const struct fixture *fixture, size_t case_index, const char *what)
{
    SCOPED(mem_free) char *key = checkpoint_key(fixture, case_index, what);

    return checkpoint_text(fixture->workload.checkpoint, "%s", key);
}

void fixture_remember(const struct fixture *fixture, size_t case_index, const char *what,
                      const char *value)
{
    SCOPED(mem_free) char *key = checkpoint_key(fixture, case_index, what);

    checkpoint_save_text(fixture->workload.checkpoint, value, "%s", key);
}

void fixture_name_case(const struct fixture *fixture, size_t case_index, struct buf *out)
{
    const struct strmap *shown = &fixture->workload.cases[case_index].shown;

    buf_puts(out, fixture->workload.spec->ops->name);
    for (size_t i = 0; i < shown->count; i++)
        buf_printf(out, " %s=%s", shown->items[i].key, shown->items[i].value);
}
