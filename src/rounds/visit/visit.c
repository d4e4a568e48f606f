#include "rounds/visit/visit.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "rounds/visit/refusals.h"
#include "workload/steps.h"

static const struct recipe *recipe_of(const struct visit *visit)
{
    return &visit->fixture->switching->recipes[visit->record->variant];
}

bool visit_explain(struct visit *visit, struct error *err)
{
    visit->has_failed = true;
    recipe_explain_failure(recipe_of(visit), &visit->connection->seen, err);
    return false;
}

bool visit_begin(struct visit *visit, size_t slot, struct error *err)
{
    struct fixture *fixture = visit->fixture;
    const struct variant_spec *variant = &fixture->spec->variants.items[visit->record->variant];
    const struct workload_ops *ops = fixture->workload.spec->ops;
    struct link *link = visit->connection->link;

    visit->dir = text_format("%s/%zu", fixture->dir, slot);
    visit->workload = (struct workload_visit){.fixture = &fixture->workload,
                                              .variant = variant->goal.name,
                                              .slot = slot,
                                              .seed = schedule_work_seed(visit->half),
                                              .dir = visit->dir,
                                              .filter = recipe_of(visit)->filter,
                                              .env = &variant->env};
    memcpy(visit->workload.switches, recipe_of(visit)->switches, sizeof visit->workload.switches);
    /* A boot that was cut short may have left its folder. */
    visit->workload_opened = visit_freeze(visit, false, err) &&
                             (!fixture->switching->boots || link_remove(link, visit->dir, err)) &&
                             link_make_dir(link, visit->dir, 0700, 0, err);
    return (visit->workload_opened && (!ops->start || ops->start(&visit->workload, err))) ||
           visit_explain(visit, err) || error_blame(err, "variant '%s'", variant->goal.name);
}

bool visit_open(struct visit *visit, struct error *err)
{
    const struct workload_ops *ops = visit->fixture->workload.spec->ops;

    visit->set_up =
        visit_freeze(visit, false, err) && (!ops->open || ops->open(&visit->workload, err));
    return (visit->set_up && steps_setup(&visit->workload, err) &&
            visit_verify_services(visit, err)) ||
           visit_explain(visit, err) || error_blame(err, "variant '%s'", visit->workload.variant);
}

bool visit_close(struct visit *visit, bool ok, struct error *err)
{
    struct link *link = visit->connection->link;
    const struct workload_ops *ops = visit->fixture->workload.spec->ops;
    const bool was_shielded = interrupt_shield(!ok || interrupt_has_come());
    struct error later;

    ok = visit_freeze(visit, false, ok ? err : &later) && ok;
    if (visit->set_up && !steps_teardown(&visit->workload, &later))
        ok = error_follow(err, ok, &later);
    interrupt_shield(!ok || interrupt_has_come());
    if (visit->workload_opened && ops->close)
        ok = ops->close(&visit->workload, ok ? err : &later) && ok;
    for (size_t i = 0; i < visit->workload.services.count; i++)
        ok =
            link_kill(link, visit->workload.services.items[i], SIGKILL, 0, ok ? err : &later) && ok;
    if (visit->has_failed)
        refusals_explain(visit->fixture, &visit->workload.last_service, NULL, err);
    job_release(&visit->workload.last_service);
    ok = link_remove(link, visit->dir, ok ? err : &later) && ok;
    interrupt_shield(was_shielded);
    strlist_release(&visit->workload.services);
    free(visit->dir);
    return ok;
}

bool visit_freeze(struct visit *visit, bool frozen, struct error *err)
{
    const struct strlist *services = &visit->workload.services;

    if (!frozen)
        visit->fixture->workload.link = visit->connection->link;
    if (visit->connection->is_sibling)
        return connection_set_paused(visit->connection, frozen, err);
    for (size_t i = 0; visit->frozen != frozen && i < services->count; i++) {
        if (!link_freeze(visit->connection->link, services->items[i], frozen, err))
            return false;
    }
    visit->frozen = frozen;
    return true;
}

bool visits_give_turn(struct visit *visits, size_t count, size_t index, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (i != index && !visit_freeze(&visits[i], true, err))
            return false;
    }
    return visit_freeze(&visits[index], false, err);
}

bool visit_verify_task(struct visit *visit, const char *task_state, struct error *err)
{
    return recipe_verify_task(recipe_of(visit), &visit->connection->seen,
                              task_state ? task_state : "", &visit->record->proofs, err) ||
           error_wrap(err, "the state did not hold in the measured process");
}

bool visit_verify_services(struct visit *visit, struct error *err)
{
    const struct strlist *services = &visit->workload.services;
    SCOPED(strlist_release) struct strlist states = {0};
    uint32_t threads;
    bool ok = true;

    for (size_t i = 0; ok && i < services->count; i++)
        ok =
            link_thread_states(visit->connection->link, services->items[i], &states, &threads, err);
    for (size_t i = 0; ok && i < states.count; i++)
        ok = visit_verify_task(visit, states.items[i], err);
    return ok;
}

static bool same_strings(const struct strlist *a, const struct strlist *b)
{
    bool same = a->count == b->count;

    for (size_t i = 0; same && i < a->count; i++)
        same = text_equal(a->items[i], b->items[i]);
    return same;
}

uint32_t visit_look_alike(const struct visit *visit)
{
    const struct variant_spec *variants = visit->fixture->spec->variants.items;
    uint32_t first = 0;

    if (steps_mention(visit->fixture->workload.spec, "variant"))
        return visit->record->variant;
    while (!same_strings(&variants[first].env, visit->workload.env))
        first++;
    return first;
}

struct work_done *visit_work(const struct visit *visit, size_t case_index)
{
    return &visit->fixture->cases[case_index].work[visit->record->variant];
}

struct turn_check *visit_turn_check(const struct visit *visit, size_t case_index)
{
    return &visit->fixture->cases[case_index].checks[visit->record->variant];
}
