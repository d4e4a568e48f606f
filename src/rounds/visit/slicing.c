#include "rounds/visit/slicing.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "rounds/visit/joint_trial.h"
#include "rounds/visit/timing.h"
#include "rounds/visit/watched.h"

/* One odd run on a noisy machine proves nothing; this many in a row do. */
enum { TRIES = 3 };

/* Waiting goes on while a job is frozen, so this share of its time could vanish from the result. */
static const double most_waiting = 0.03;

static double cpu_of(const struct job_usage *usage)
{
    return usage->user_s + usage->sys_s;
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
        SCOPED(joint_trial_release) struct joint_trial joint = {0};

        if (!watched_run(&joint, visit, case_index, err))
            return false;
        const struct job_result *result = &joint.results[0];
        *whole_run_of(visit, case_index) =
            (struct whole_run){result->wall_s, result->usage, result->overlapping < 0.05};
        waiting = result->waiting;
        waited_s = waiting * result->wall_s;
        if (result->wall_s < timing_choose(visit->fixture, case_index).turn_s) {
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
static void share_one_cpu(struct joint_trial *joint)
{
    const char *allowed = joint->trials[0].job.cpus;
    struct error ignored;
    cpu_set_t cpus;

    for (size_t i = 0; i < joint->count; i++) {
        if (!whole_run_of(&joint->visits[i], joint->case_index)->serial)
            return;
    }
    if (!parse_cpus(allowed ? allowed : link_facts(joint->visits->fixture->workload.link)->cpus,
                    &cpus, &ignored))
        return;
    SCOPED(mem_free) char *last = text_format("%zu", cpus_last(&cpus));
    for (size_t i = 0; i < joint->count; i++)
        text_assign(&joint->trials[i].job.cpus, last);
}

/* Noise stretches wall and CPU time alike, so their ratio is held to far closer limits than the
 * wall time itself. A job that runs for a set time loses at least half of it. */
static void compare_with_whole_runs(const struct joint_trial *joint, struct buf *why)
{
    const bool just_watched = !joint->visits->fixture->cases[joint->case_index].slices_agree;

    for (size_t i = 0; i < joint->count && why->size == 0; i++) {
        const struct whole_run *whole = whole_run_of(&joint->visits[i], joint->case_index);
        const struct job_result *sliced = &joint->results[i];
        const double stretch = sliced->wall_s / whole->wall_s;
        const double whole_cpus = cpu_of(&whole->usage) / whole->wall_s,
                     sliced_cpus = cpu_of(&sliced->usage) / sliced->wall_s;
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

static const char *void_because(const struct joint_trial *joint)
{
    const char *why = joint_trial_void_because(joint);

    for (size_t i = 0; !why && i < joint->count; i++) {
        if (!work_is_same(&whole_run_of(&joint->visits[i], joint->case_index)->usage,
                          &joint->results[i].usage))
            why = "it read or wrote another amount in slices, as when freezing cuts a long call "
                  "short";
    }
    return why;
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
    SCOPED(joint_trial_release) struct joint_trial joint = {0};

    *outcome = UNFIT;
    if (!watch_unknown(visits, count, case_index, why, err))
        return false;
    if (why->size > 0)
        return true;
    if (!joint_trial_prepare(&joint, visits, count, case_index, err))
        return false;
    share_one_cpu(&joint);
    if (!joint_trial_run(&joint, TURNS_SLICED, timing_choose(visits->fixture, case_index).turn_s,
                         err))
        return false;
    if (void_because(&joint)) {
        buf_puts(why, void_because(&joint));
        return joint_trial_abandon(&joint, err);
    }
    compare_with_whole_runs(&joint, why);
    state->disagreements = why->size > 0 ? state->disagreements + 1 : 0;
    *outcome = why->size == 0 || (state->slices_agree && state->disagreements < TRIES) ? SLICED
                                                                                       : DISAGREED;
    state->slices_agree = *outcome == SLICED;
    if (*outcome == DISAGREED)
        memset(state->whole, 0, visits->fixture->switching->count * sizeof *state->whole);
    return joint_trial_finish(&joint, *outcome == SLICED ? number : 0, err);
}

bool slicing_run(struct visit *visits, size_t count, size_t case_index, uint32_t number,
                 struct error *err)
{
    SCOPED(buf_release) struct buf why = {0};
    enum outcome outcome = DISAGREED;

    for (int try = 0; try < TRIES && outcome == DISAGREED; try++) {
        buf_truncate(&why, 0);
        if (!try_slices(visits, count, case_index, number, &outcome, &why, err))
            return false;
    }
    if (outcome != SLICED)
        timing_rule_out_turns(visits->fixture, case_index, visits->record->round, buf_str(&why));
    return true;
}
