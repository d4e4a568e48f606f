#include "rounds/visit/fixture.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/random.h"
#include "base/text.h"
#include "link/files.h"
#include "workload/recipe/needs.h"

#define KEY_TRIALS "case-%zu/trials"
#define KEY_EVENTS_ROUND "case-%zu/events-round"
#define KEY_UNTRACEABLE "case-%zu/untraceable"
#define KEY_UNFIT "case-%zu/whole"
#define KEY_CHECK "case-%zu/check-%zu/%s"

static bool make_scratch(const struct connection *connection, bool lasts, char **path,
                         struct error *err)
{
    const struct target *target = &connection->target;
    /* A name of its own, since the guardian of a killed run may still be removing the last. */
    struct random random = random_stream((uint64_t)(clock_now() * 1e9), connection->index);

    *path = lasts ? target_lasting_scratch(&connection->target)
                  : text_format("%s/ktoll-%s-%06" PRIx64, target_scratch_base(target),
                                target->run_id, random_next(&random) & 0xffffff);
    return (lasts || link_remove_at_exit(connection->link, *path, err)) &&
           (link_make_dir(connection->link, *path, 0700, 0, err) ||
            error_hint(err, "Name another folder for scratch files with --scratch."));
}

static struct running_mean recall_mean(const struct checkpoint *from, size_t index, size_t variant,
                                       const char *name)
{
    return (struct running_mean){
        (uint32_t)checkpoint_count(from, KEY_CHECK "/count", index, variant, name),
        checkpoint_number(from, KEY_CHECK "/mean", index, variant, name),
        checkpoint_number(from, KEY_CHECK "/squares", index, variant, name)};
}

static void save_mean(struct checkpoint *to, const struct running_mean *running, size_t index,
                      size_t variant, const char *name)
{
    if (running->count == 0)
        return;
    checkpoint_save_count(to, running->count, KEY_CHECK "/count", index, variant, name);
    checkpoint_save_number(to, running->mean, KEY_CHECK "/mean", index, variant, name);
    checkpoint_save_number(to, running->squares, KEY_CHECK "/squares", index, variant, name);
}

static struct case_state recall_case(const struct checkpoint *from, size_t index, size_t variants)
{
    struct turn_check *checks = mem_new(variants, sizeof *checks);

    for (size_t i = 0; i < variants; i++)
        checks[i] = (struct turn_check){recall_mean(from, index, i, "waiting"),
                                        recall_mean(from, index, i, "level-gap"),
                                        recall_mean(from, index, i, "cost-gap")};
    return (struct case_state){
        .trials = (uint32_t)checkpoint_count(from, KEY_TRIALS, index),
        .events_round = (uint32_t)checkpoint_count(from, KEY_EVENTS_ROUND, index),
        .untraceable = text_copy(checkpoint_text(from, KEY_UNTRACEABLE, index)),
        .unfit_for_turns = text_copy(checkpoint_text(from, KEY_UNFIT, index)),
        .checks = checks,
        .work = mem_new(variants, sizeof(struct work_done)),
        .warm_entry = mem_new(variants, sizeof(uint32_t)),
        .whole = mem_new(variants, sizeof(struct whole_run)),
    };
}

static void save_case(const struct case_state *state, size_t index, size_t variants,
                      struct checkpoint *to)
{
    if (state->trials)
        checkpoint_save_count(to, state->trials, KEY_TRIALS, index);
    if (state->events_round)
        checkpoint_save_count(to, state->events_round, KEY_EVENTS_ROUND, index);
    if (state->untraceable)
        checkpoint_save_text(to, state->untraceable, KEY_UNTRACEABLE, index);
    if (state->unfit_for_turns)
        checkpoint_save_text(to, state->unfit_for_turns, KEY_UNFIT, index);
    for (size_t i = 0; i < variants; i++) {
        save_mean(to, &state->checks[i].waiting, index, i, "waiting");
        save_mean(to, &state->checks[i].level_gap, index, i, "level-gap");
        save_mean(to, &state->checks[i].cost_gap, index, i, "cost-gap");
    }
}

static bool require_programs(const struct connection *connection, struct error *err)
{
    const struct spec *spec = connection->spec;

    return recipes_require_programs(spec->workloads.items, spec->workloads.count, connection->link,
                                    err);
}

bool fixtures_set_up(struct fixtures *fixtures, const struct plan *plan,
                     const struct switching *switching, const struct connection *connection,
                     struct host_record *record, struct error *err)
{
    const struct target *target = &connection->target;
    bool ok = require_programs(connection, err) &&
              make_scratch(connection, switching->boots, &fixtures->scratch, err);

    fixtures->items = mem_new(plan->fixtures.count, sizeof *fixtures->items);
    for (size_t index = 0; ok && index < plan->fixtures.count; index++) {
        const struct fixture_plan *group = &plan->fixtures.items[index];
        const struct workload_ops *ops = group->workload->ops;
        /* What --setup starts would clash with its own copy. */
        const bool stays_alone = group->workload->setup || (ops->slicing == SLICING_WITH_SERVICE &&
                                                            connection->spec->slice_s < 0);
        SCOPED(mem_free) char *dir = text_format("%s/%zu", fixtures->scratch, index);

        if (!link_make_dir(connection->link, dir, 0700, 0, err))
            return false;
        struct fixture *fixture = &fixtures->items[fixtures->count++];
        *fixture = (struct fixture){.spec = connection->spec,
                                    .switching = switching,
                                    .dir = text_copy(dir),
                                    .key = text_format("site-%zu", index),
                                    .cases = mem_new(group->count, sizeof *fixture->cases)};
        for (size_t i = 0; i < group->count; i++)
            fixture->cases[i] =
                recall_case(&record->checkpoint, group->first + i, switching->count);
        fixture->workload = (struct workload_fixture){
            .spec = group->workload,
            .cases = &plan->cases.items[group->first],
            .case_count = group->count,
            .first_case = group->first,
            .variant_count = switching->count,
            .basis = target->basis,
            .slice_s = connection->spec->slice_s,
            .scratch = fixtures->scratch,
            .dir = fixture->dir,
            .work_dir = target->work_dir,
            .link = connection->link,
            .checkpoint = &record->checkpoint,
            .key = fixture->key,
            .notes = &record->notes,
            .observer = target->observer,
            .changes_processes = switching->changes_processes,
            .slots = switching->can_coexist && !stays_alone ? switching->count : 1,
        };
        ok = !ops->set_up || ops->set_up(&fixture->workload, err);
    }
    return ok;
}

static void note_unequal_work(const struct fixture *fixture, uint32_t least_trials)
{
    for (size_t i = 0; i < fixture->workload.case_count; i++) {
        struct case_state *state = &fixture->cases[i];
        SCOPED(buf_release) struct buf name = {0};

        fixture_name_case(fixture, i, &name);
        state->is_work_unequal =
            state->is_work_unequal || work_note_unequal(state->work, fixture->spec, least_trials,
                                                        fixture->workload.first_case + i,
                                                        buf_str(&name), fixture->workload.notes);
    }
}

void fixtures_save(const struct fixtures *fixtures)
{
    for (size_t f = 0; f < fixtures->count; f++) {
        const struct fixture *fixture = &fixtures->items[f];

        for (size_t i = 0; i < fixture->workload.case_count; i++)
            save_case(&fixture->cases[i], fixture->workload.first_case + i,
                      fixture->switching->count, fixture->workload.checkpoint);
        /* A run that is killed must not lose it, and a few trials must not decide it. */
        note_unequal_work(fixture, 10);
    }
}

void fixtures_remove_scratch(struct connection *connection)
{
    const bool was_shielded = interrupt_shield(true);
    struct error ignored;

    /* A guest's disk goes with the guest. A boot that failed has left no link. */
    if (!connection->target.always_boots &&
        (connection->link || connection_enter(connection, NULL, &ignored))) {
        SCOPED(mem_free) char *path = target_lasting_scratch(&connection->target);

        link_remove(connection->link, path, &ignored);
    }
    interrupt_shield(was_shielded);
}

static void note_outside_work(const struct fixture *fixture)
{
    /* Below that, a few ticks could decide. */
    const double least_s = 0.1;

    if (fixture->outside_cpu_s >= least_s && fixture->outside_cpu_s >= fixture->inside_cpu_s / 3 &&
        fixture->outside_cpu_s >= fixture->wall_s / 5)
        notes_add(fixture->workload.notes, "outside-work",
                  "Over a quarter of the machine's CPU time during the trials was spent outside "
                  "the measured process tree. If the command is a client of a server, that work is "
                  "not in its user and system time, and a process switch does not reach it: start "
                  "the server with --server. If not, something else was running and added noise.");
}

void fixtures_release(struct fixtures *fixtures, struct connection *connection)
{
    const bool was_shielded = interrupt_shield(true);

    for (size_t i = 0; i < fixtures->count; i++) {
        struct fixture *fixture = &fixtures->items[i];

        note_outside_work(fixture);
        foreign_work_note(&fixture->foreign, fixture->workload.spec->ops->name,
                          fixture->workload.notes);
        note_unequal_work(fixture, 1);
        fixture->workload.link = connection->link;
        if (fixture->workload.spec->ops->tear_down)
            fixture->workload.spec->ops->tear_down(&fixture->workload);
        for (size_t j = 0; j < fixture->workload.case_count; j++) {
            free(fixture->cases[j].untraceable);
            free(fixture->cases[j].unfit_for_turns);
            free(fixture->cases[j].work);
            free(fixture->cases[j].warm_entry);
            free(fixture->cases[j].whole);
            free(fixture->cases[j].checks);
            free(fixture->cases[j].in_turns);
        }
        free(fixture->cases);
        free(fixture->dir);
        free(fixture->key);
    }
    free(fixtures->items);
    free(fixtures->scratch);
    *fixtures = (struct fixtures){0};
    interrupt_shield(was_shielded);
}

bool turn_check_waits(struct turn_check *check, double share, double most)
{
    running_mean_add(&check->waiting, share);
    /* One stall must not end the turns, and a plain wait must not need many trials. */
    return check->waiting.mean > most * (1 + 2.0 / check->waiting.count);
}

uint32_t fixture_trials(const struct fixture *fixture, size_t case_index)
{
    const uint32_t by_precedence[] = {fixture->spec->trials, fixture->workload.trials,
                                      fixture->workload.spec->ops->trials,
                                      fixture->cases[case_index].trials, 1};
    const uint32_t *count = by_precedence;

    while (*count == 0)
        count++;
    return *count;
}

void fixture_name_case(const struct fixture *fixture, size_t case_index, struct buf *out)
{
    const struct strmap *shown = &fixture->workload.cases[case_index].shown;

    buf_puts(out, fixture->workload.spec->ops->name);
    for (size_t i = 0; i < shown->count; i++)
        buf_printf(out, " %s=%s", shown->items[i].key, shown->items[i].value);
}
