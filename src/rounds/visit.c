#include "rounds/visit.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"
#include "rounds/counting.h"
#include "rounds/slicing.h"
#include "rounds/trial.h"
#include "rounds/verify.h"
#include "workload/steps.h"

#define KEY_TRIALS "trials"

static uint32_t trials_of(const struct host *host, const struct fixture *fixture, size_t case_index)
{
    const uint32_t usual =
        fixture->workload.trials ? fixture->workload.trials : fixture->workload.spec->ops->trials;
    const uint32_t fixed = host->spec->trials ? host->spec->trials : usual;
    const char *fitted = fixed ? NULL : fixture_recall(fixture, case_index, KEY_TRIALS);
    const uint32_t count = fitted ? (uint32_t)strtoul(fitted, NULL, 10) : fixed;

    return count ? count : 1;
}

/* Short trials are repeated, so that entering and storing a visit is a small part of its time. */
static void fit_trials(const struct visit *visit, size_t case_index, double trial_s)
{
    enum { MOST = 50 };
    const double fitting = (visit->batch->host->boots ? 1.0 : 0.2) / trial_s;
    SCOPED(mem_free) char *count = text_format("%d", fitting > MOST ? MOST : (int)fitting);

    /* Once a visit is stored, the count must stay what it was for that one. */
    if (visit->batch->host->means.visits == 0 &&
        visit->fixture->workload.basis != BASIS_INSTRUCTIONS &&
        !fixture_recall(visit->fixture, case_index, KEY_TRIALS))
        fixture_remember(visit->fixture, case_index, KEY_TRIALS, count);
}

bool visits_take_turns(const struct host *host, const struct fixture *fixture)
{
    if (fixture->workload.slots == 1)
        return false;
    for (size_t i = 0; i < fixture->workload.case_count; i++) {
        if (slicing_applies(host, fixture, i) || trials_of(host, fixture, i) > 1)
            return true;
    }
    return fixture->workload.takes_short_trials;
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
    const struct variant_spec *variants = visit->batch->host->spec->variants.items;
    uint32_t first = 0;

    if (steps_mention(visit->fixture->workload.spec, "variant"))
        return visit->record->variant;
    while (!same_strings(&variants[first].env, visit->workload.env))
        first++;
    return first;
}

static bool set_frozen(struct visit *visit, bool frozen, struct error *err)
{
    const struct strlist *services = &visit->workload.services;

    for (size_t i = 0; visit->frozen != frozen && i < services->count; i++) {
        if (!link_freeze(visit->fixture->workload.link, services->items[i], frozen, err))
            return false;
    }
    visit->frozen = frozen;
    return true;
}

/* Leaves only this visit's services running. */
static bool give_turn(struct visit *visits, size_t count, size_t index, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (i != index && !set_frozen(&visits[i], true, err))
            return false;
    }
    return set_frozen(&visits[index], false, err);
}

static bool open_visit(struct batch *batch, struct fixture *fixture, size_t index,
                       struct visit *visit, struct error *err)
{
    const struct host *host = batch->host;
    const struct workload_ops *ops = fixture->workload.spec->ops;
    const uint32_t variant = batch->records[index].variant;
    const size_t slot = batch->half->slots[batch->place + index] % fixture->workload.slots;

    *visit = (struct visit){batch, fixture, &batch->records[index]};
    visit->dir = text_format("%s/%zu", fixture->dir, slot);
    visit->workload =
        (struct workload_visit){.fixture = &fixture->workload,
                                .variant = host->spec->variants.items[variant].goal.name,
                                .slot = slot,
                                .dir = visit->dir,
                                .env = &host->spec->variants.items[variant].env};
    memcpy(visit->workload.switches, host->recipes[variant].switches,
           sizeof visit->workload.switches);
    /* A boot that was cut short may have left its folder. */
    bool ok = (!host->boots || link_remove(fixture->workload.link, visit->dir, err)) &&
              link_make_dir(fixture->workload.link, visit->dir, 0700, 0, err);
    visit->workload_opened = ok;
    ok = ok && (!ops->open || ops->open(&visit->workload, err));
    visit->set_up = ok;
    ok = ok && steps_setup(&visit->workload, err) &&
         verify_services(host, visit->record, &visit->workload, err);
    return ok || error_wrap(err, "variant '%s'", visit->workload.variant);
}

/* Does all that it can. `ok` is how the visit went; the first failure stays in `err`. */
static bool close_visit(struct visit *visit, bool ok, struct error *err)
{
    struct link *link = visit->fixture->workload.link;
    const struct workload_ops *ops = visit->fixture->workload.spec->ops;
    const bool was_shielded = interrupt_shield(!ok);
    struct error later;

    ok = set_frozen(visit, false, ok ? err : &later) && ok;
    if (visit->set_up)
        ok = steps_teardown(&visit->workload, ok ? err : &later) && ok;
    if (visit->workload_opened && ops->close)
        ok = ops->close(&visit->workload, ok ? err : &later) && ok;
    for (size_t i = 0; i < visit->workload.services.count; i++)
        ok =
            link_kill(link, visit->workload.services.items[i], SIGKILL, 0, ok ? err : &later) && ok;
    ok = link_remove(link, visit->dir, ok ? err : &later) && ok;
    interrupt_shield(was_shielded);
    strlist_release(&visit->workload.services);
    free(visit->dir);
    return ok;
}

/* Once for each boot, and for each fresh server. */
static bool warm_up(struct visit *visit, size_t case_index, bool checked_anyway, struct error *err)
{
    const struct workload_spec *spec = visit->fixture->workload.spec;
    const bool by_default = spec->warmup < 0;
    const uint32_t variant = by_default ? visit_look_alike(visit) : visit->record->variant;
    const uint32_t entry = visit->batch->host->connection.entries;
    uint32_t *warm_entry = &visit->fixture->cases[case_index].warm_entry[variant];
    uint32_t count = by_default ? spec->ops->warmup : (uint32_t)spec->warmup;

    if (*warm_entry == entry && visit->workload.services.count == 0)
        return true;
    *warm_entry = entry;
    for (count -= count > 0 && checked_anyway; count > 0; count--) {
        const double began = clock_now();

        if (!trial_run_alone(visit, case_index, 0, err))
            return false;
        if (count == 1)
            fit_trials(visit, case_index, clock_now() - began);
    }
    return true;
}

static bool run_trials(struct visit *visits, size_t count, size_t case_index, uint32_t trials,
                       struct error *err)
{
    enum { LONGEST_SERIES = 256 };
    const bool in_series = trials_can_run_in_series(visits->fixture);
    struct series_entry series[LONGEST_SERIES];
    size_t queued = 0;

    for (uint32_t trial = 0; trial < trials; trial++) {
        const uint32_t number = visits->batch->half->half * trials + trial + 1;
        bool done = false;

        if (!slicing_run(visits, count, case_index, number, &done, err))
            return false;
        for (size_t i = 0; !done && i < count; i++) {
            const size_t index = trial % 2 ? count - 1 - i : i;

            if (in_series)
                series[queued++] = (struct series_entry){&visits[index], number};
            else if (!give_turn(visits, count, index, err) ||
                     !trial_run_alone(&visits[index], case_index, number, err))
                return false;
            if (queued == LONGEST_SERIES && !trials_run_in_series(series, queued, case_index, err))
                return false;
            queued %= LONGEST_SERIES;
        }
    }
    return queued == 0 || trials_run_in_series(series, queued, case_index, err);
}

static bool run_case(struct visit *visits, size_t count, size_t case_index, struct error *err)
{
    const struct host *host = visits->batch->host;
    struct fixture *fixture = visits->fixture;

    for (size_t i = 0; i < count; i++) {
        if (!give_turn(visits, count, i, err) ||
            !warm_up(&visits[i], case_index,
                     count > 1 && slicing_applies(host, fixture, case_index), err))
            return false;
    }
    const uint32_t trials = trials_of(host, fixture, case_index);
    const double began = clock_now();
    if (!run_trials(visits, count, case_index, trials, err))
        return false;
    const double trial_s = (clock_now() - began) / trials / (double)count;
    for (size_t i = 0; i < count; i++) {
        if (counting_may_run(&visits[i]) && !(give_turn(visits, count, i, err) &&
                                              counting_run(&visits[i], case_index, trial_s, err)))
            return false;
    }
    return true;
}

static bool visit_together(struct batch *batch, struct fixture *fixture, size_t first, size_t count,
                           struct error *err)
{
    const size_t cases = fixture->workload.case_count;
    SCOPED(mem_free) struct visit *visits = mem_new(count, sizeof *visits);
    SCOPED(mem_free) uint32_t *order = mem_new(cases, sizeof *order);
    size_t opened = 0;
    bool ok = true;

    for (; ok && opened < count; opened++)
        ok = open_visit(batch, fixture, first + opened, &visits[opened], err) &&
             set_frozen(&visits[opened], count > 1, err);
    schedule_order(batch->half, (uint32_t)fixture->first_case + 1, order, cases);
    for (size_t i = 0; ok && i < cases; i++)
        ok = run_case(visits, count, order[i], err);
    while (opened > 0)
        ok = close_visit(&visits[--opened], ok, err);
    return ok;
}

bool visit_fixture(struct batch *batch, struct fixture *fixture, struct error *err)
{
    const size_t at_once = visits_take_turns(batch->host, fixture) ? batch->count : 1;

    fixture->workload.link = batch->host->connection.link;
    for (size_t first = 0; first < batch->count; first += at_once) {
        if (!visit_together(batch, fixture, first, at_once, err))
            return false;
    }
    return true;
}
