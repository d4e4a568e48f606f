#include "rounds/slicing.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "rounds/trial.h"

#define KEY_WHOLE "whole"

/* One odd run on a noisy machine proves nothing; this many in a row do. */
enum { TRIES = 3 };

static const double default_slice_s = 0.02;
/* Waiting goes on while a job is frozen, so this share of its time could vanish from the result. */
static const double most_waiting = 0.03;

static double slice_length(const struct host *host)
{
    return host->spec->slice_s > 0 ? host->spec->slice_s : default_slice_s;
}

static bool is_wanted(const struct host *host, const struct fixture *fixture)
{
    const enum slicing slicing = fixture->workload.spec->ops->slicing;

    return host->spec->slice_s > 0 ? slicing != SLICING_NEVER
                                   : host->spec->slice_s == 0 && slicing >= SLICING_BY_DEFAULT;
}

static bool is_paced(const struct fixture *fixture)
{
    return fixture->workload.spec->ops->slicing == SLICING_PACED;
}

/* Why the fixture cannot be sliced, whatever its jobs do; or NULL. */
static const char *obstacle(const struct host *host, const struct fixture *fixture)
{
    const struct workload_spec *spec = fixture->workload.spec;

    if (host->spec->variants.count == 1)
        return "there is only one variant";
    if (!host->can_coexist)
        return "variants that need a knob or a boot cannot run side by side";
    if (spec->setup)
        return "what --setup starts cannot run beside its own copy";
    if (fixture->workload.slots == 1)
        return "there is no room for the variants side by side";
    if (spec->read || spec->metrics.count > 0)
        return "a command that measures itself would count the time for which it was frozen";
    for (size_t i = 0; !is_paced(fixture) && i < host->spec->variants.count; i++) {
        if (host->recipes[i].switches[SWITCH_INDIRECT_BRANCH] == SWITCH_ON)
            return "with ibpb on, every turn would add a barrier that a lone process never meets";
    }
    return NULL;
}

bool slicing_applies(const struct host *host, const struct fixture *fixture, size_t case_index)
{
    return is_wanted(host, fixture) && !obstacle(host, fixture) &&
           !fixture_recall(fixture, case_index, KEY_WHOLE);
}

static void explain_whole_runs(struct host *host, const struct fixture *fixture)
{
    const char *name = fixture->workload.spec->ops->name, *why = obstacle(host, fixture);

    if (host->spec->slice_s == 0 && fixture->workload.spec->ops->slicing == SLICING_ON_REQUEST &&
        !why)
        strmap_set(&host->record.facts, HOST_FACT_SLICEABLE, "yes");
    if (fixture->workload.spec->ops->slicing == SLICING_NEVER)
        why = "it cannot be sliced";
    if (why && (host->spec->slice_s > 0 || (is_wanted(host, fixture) && host->can_coexist)))
        notes_add(&host->record.notes, "slice-fallback",
                  "Whole runs were used for %s, not slices: %s.", name, why);
}

static bool any_case_is_sliced(const struct host *host)
{
    for (const struct fixture *fixture = host->fixtures;
         fixture < host->fixtures + host->fixtures_begun; fixture++) {
        for (size_t i = 0; i < fixture->workload.case_count; i++) {
            if (slicing_applies(host, fixture, i))
                return true;
        }
    }
    return false;
}

static void fall_back(const struct visit *visit, size_t case_index, const char *why)
{
    struct host *host = visit->batch->host;
    SCOPED(buf_release) struct buf message = {0};

    buf_puts(&message, "Whole runs were used for ");
    fixture_name_case(visit->fixture, case_index, &message);
    if (host->means.visits > 0)
        buf_printf(&message, " from round %u on, after slices", visit->record->round);
    else
        buf_puts(&message, ", not slices");
    buf_printf(&message, ": %s.", why);
    notes_add(&host->record.notes, "slice-fallback", "%s", buf_str(&message));
    fixture_remember(visit->fixture, case_index, KEY_WHOLE, why);
    if (!any_case_is_sliced(host))
        strmap_remove(&host->record.facts, HOST_FACT_SLICE);
}

static double cpu_of(const struct job_result *result)
{
    return result->usage.user_s + result->usage.sys_s;
}

static struct whole_run *whole_run_of(const struct visit *visit, size_t case_index)
{
    return &visit->fixture->cases[case_index].whole[visit_look_alike(visit)];
}

/* An untimed whole run. Sets *why if the job is not fit for slices. */
static bool watch(struct visit *visit, size_t case_index, struct buf *why, struct error *err)
{
    double waiting = 0, waited_s = 0;

    /* The first run may wait for a cold cache; one that waits long is not worth three runs. */
    for (int try = 0; try < TRIES && (try < 2 || waited_s < 1); try++) {
        SCOPED(attempt_release) struct attempt attempt = {0};

        if (!attempt_prepare(&attempt, visit, 1, case_index, err) ||
            !attempt_run(&attempt, TURNS_WATCHED, 0, err) || !attempt_finish(&attempt, 0, err))
            return false;
        const struct job_result *result = &attempt.results[0];
        *whole_run_of(visit, case_index) =
            (struct whole_run){result->wall_s, cpu_of(result), result->overlapping < 0.05};
        waiting = result->waiting;
        waited_s = waiting * result->wall_s;
        if (result->wall_s < slice_length(visit->batch->host)) {
            buf_puts(why, "it ends within one slice");
            return true;
        }
        if (waiting <= most_waiting)
            return true;
    }
    buf_printf(why,
               "it waits (for a timer, a disk or a peer) %.0f%% of its time, and waiting would go "
               "on while it is frozen",
               100 * waiting);
    return true;
}

/* Left to the scheduler, serial jobs settle on a CPU each, and so meet different noise. */
static void share_one_cpu(struct attempt *attempt)
{
    const char *allowed = attempt->trials[0].job.cpus;
    struct error ignored;
    cpu_set_t cpus;

    for (size_t i = 0; i < attempt->count; i++) {
        if (!whole_run_of(&attempt->visits[i], attempt->case_index)->serial)
            return;
    }
    if (!parse_cpus(allowed ? allowed : link_facts(attempt->visits->fixture->workload.link)->cpus,
                    &cpus, &ignored))
        return;
    SCOPED(mem_free) char *last = text_format("%zu", cpus_last(&cpus));
    for (size_t i = 0; i < attempt->count; i++)
        text_assign(&attempt->trials[i].job.cpus, last);
}

/* Noise stretches wall and CPU time alike, so their ratio is held to far closer limits than the
 * wall time itself. A job that runs for a set time loses at least half of it. */
static void compare_with_whole_runs(const struct attempt *attempt, struct buf *why)
{
    const bool just_watched = !attempt->visits->fixture->cases[attempt->case_index].slices_agree;

    for (size_t i = 0; i < attempt->count && why->size == 0; i++) {
        const struct whole_run *whole = whole_run_of(&attempt->visits[i], attempt->case_index);
        const struct job_result *sliced = &attempt->results[i];
        const double stretch = sliced->wall_s / whole->wall_s;
        const double whole_cpus = whole->cpu_s / whole->wall_s,
                     sliced_cpus = cpu_of(sliced) / sliced->wall_s;
        /* One thread that was just seen not to wait has no part that could. */
        const bool may_wait = !whole->serial || !just_watched;

        if (stretch < 0.7 || stretch > 1.6)
            buf_printf(why,
                       "the two disagree (%.3g s in slices, %.3g s whole), as when a command times "
                       "itself or its copies share files",
                       sliced->wall_s, whole->wall_s);
        else if (may_wait && (sliced_cpus > whole_cpus * 1.1 || sliced_cpus < whole_cpus * 0.8))
            buf_printf(why,
                       "the two disagree (%.2f CPUs busy in slices, %.2f whole), as when part of a "
                       "command waits",
                       sliced_cpus, whole_cpus);
    }
}

static const char *void_because(const struct attempt *attempt)
{
    if (attempt->overall.escaped)
        return "a process escaped from its group (setsid does that), and ran out of turn";
    for (size_t i = 0; i < attempt->count; i++) {
        if (!job_succeeded(&attempt->results[i]))
            return "it failed in slices; freezing interrupts calls such as epoll_wait, and copies "
                   "that share files clash ({dir} keeps them apart)";
    }
    return NULL;
}

static bool watch_unknown(struct visit *visits, size_t count, size_t case_index, struct buf *why,
                          struct error *err)
{
    for (size_t i = 0; i < count && why->size == 0; i++) {
        if (whole_run_of(&visits[i], case_index)->wall_s == 0 &&
            !watch(&visits[i], case_index, why, err))
            return false;
    }
    return true;
}

enum outcome { SLICED, DISAGREED, UNFIT };

/* Once the two have agreed, a sliced trial counts even if it is odd: it may hold the stall that is
 * the cost. Only several odd ones in a row reopen the question. */
static bool try_slices(struct visit *visits, size_t count, size_t case_index, uint32_t number,
                       enum outcome *outcome, struct buf *why, struct error *err)
{
    struct case_state *state = &visits->fixture->cases[case_index];
    const struct host *host = visits->batch->host;
    SCOPED(attempt_release) struct attempt attempt = {0};

    *outcome = UNFIT;
    if (!watch_unknown(visits, count, case_index, why, err))
        return false;
    if (why->size > 0)
        return true;
    if (!attempt_prepare(&attempt, visits, count, case_index, err))
        return false;
    share_one_cpu(&attempt);
    if (!attempt_run(&attempt, TURNS_SLICED, slice_length(host), err))
        return false;
    if (void_because(&attempt)) {
        buf_puts(why, void_because(&attempt));
        attempt_abandon(&attempt);
        return true;
    }
    compare_with_whole_runs(&attempt, why);
    state->disagreements = why->size > 0 ? state->disagreements + 1 : 0;
    *outcome = why->size == 0 || (state->slices_agree && state->disagreements < TRIES) ? SLICED
                                                                                       : DISAGREED;
    state->slices_agree = *outcome == SLICED;
    if (*outcome == DISAGREED)
        memset(state->whole, 0, host->spec->variants.count * sizeof *state->whole);
    return attempt_finish(&attempt, *outcome == SLICED ? number : 0, err);
}

static bool run_paced(struct visit *visits, size_t count, size_t case_index, uint32_t number,
                      struct error *err)
{
    SCOPED(attempt_release) struct attempt attempt = {0};

    return attempt_prepare(&attempt, visits, count, case_index, err) &&
           attempt_run(&attempt, TURNS_PACED, 0, err) && attempt_finish(&attempt, number, err);
}

bool slicing_run(struct visit *visits, size_t count, size_t case_index, uint32_t number, bool *done,
                 struct error *err)
{
    struct host *host = visits->batch->host;
    SCOPED(buf_release) struct buf why = {0};
    enum outcome outcome = DISAGREED;

    if (count == 1 || !slicing_applies(host, visits->fixture, case_index)) {
        explain_whole_runs(host, visits->fixture);
        return true;
    }
    if (is_paced(visits->fixture)) {
        *done = true;
        return run_paced(visits, count, case_index, number, err);
    }
    for (int try = 0; try < TRIES && outcome == DISAGREED; try++) {
        buf_truncate(&why, 0);
        if (!try_slices(visits, count, case_index, number, &outcome, &why, err))
            return false;
    }
    *done = outcome == SLICED;
    if (*done)
        strmap_setf(&host->record.facts, HOST_FACT_SLICE, "%g", slice_length(host));
    else
        fall_back(visits, case_index, buf_str(&why));
    return true;
}
