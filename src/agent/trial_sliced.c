/* Jobs that take turns, each frozen while another runs, so that all meet the same noise. */
#include "agent/trial.h"

#include <signal.h>

#include "agent/cgroup.h"
#include "agent/facts.h"
#include "base/clock.h"
#include "base/random.h"

static void set_frozen(const struct job_handle *handle, bool frozen)
{
    if (handle->in_cgroup)
        cgroup_freeze(handle->freeze_fd, frozen);
    else if (handle->board->ended == 0)
        kill(-handle->board->launched.pid, frozen ? SIGSTOP : SIGCONT);
}

/* Only a process that is alive between turns can run out of turn, so looking then finds them all.
 */
static bool has_escapee(struct job_handle *handle)
{
    tree_scan(&handle->tree);
    for (size_t i = 0; i < handle->tree.members.count; i++) {
        const struct process *member = &handle->tree.members.items[i];

        if (member->state == 'Z' && member->threads <= 1)
            continue;
        if (handle->in_cgroup ? !cgroup_holds(handle->cgroup, member->pid)
                              : member->group != handle->board->launched.pid)
            return true;
    }
    return false;
}

/* Adds the turn to *used_s, and leaves the job frozen or ended. */
static bool take_turn(struct trial *trial, size_t index, double length_s, double *used_s,
                      struct error *err)
{
    const struct start_options options = {.in_cgroup = trial->overall.freezer == FREEZER_CGROUP};
    const struct job *job = &trial->jobs[index];
    double began;

    if (trial->started[index]) {
        began = clock_now();
        set_frozen(trial->started[index], false);
    } else {
        if (!handle_start(trial->handles, job, &options, &trial->started[index], err))
            return false;
        began = trial->started[index]->board->launched.started;
    }
    struct job_handle *handle = trial->started[index];
    if (!handle_wait(trial->handles, handle, began + length_s, err))
        return false;
    if (handle->running)
        set_frozen(handle, true);
    /* It may have ended before the turn began, if it was already on its way out when frozen. */
    const double ended = handle->board->ended != 0 ? handle->board->ended : clock_now();
    *used_s += ended > began ? ended - began : 0;
    if (handle->running && has_escapee(handle))
        trial->overall.escaped = true;
    if (job->timeout_s > 0 && *used_s > job->timeout_s)
        return handle_stop(trial->handles, handle, err);
    return true;
}

static bool choose_freezer(struct trial *trial, struct error *err)
{
    const enum freezer wanted = trial->turns.freezer;
    const bool has_cgroup = wanted != FREEZER_SIGNALS && handles_try_cgroup(trial->handles, err);

    if (wanted == FREEZER_CGROUP && !has_cgroup)
        return error_wrap(err, "cannot use the cgroup freezer; try --freezer signals");
    trial->overall.freezer = has_cgroup ? FREEZER_CGROUP : FREEZER_SIGNALS;
    return true;
}

/* A fresh order, so that no job always follows the same one; but none goes twice in a row. */
static void draw_cycle(struct random *random, uint32_t *order, size_t count)
{
    const uint32_t last = order[count - 1];

    do
        random_order(random, order, count);
    while (count > 1 && order[0] == last);
}

static bool take_turns(struct trial *trial, double *used_s, struct error *err)
{
    SCOPED(mem_free) uint32_t *order = mem_new(trial->count, sizeof *order);
    struct random random = random_stream(trial->turns.seed, 0);

    for (uint32_t i = 0; i < trial->count; i++)
        order[i] = i;
    for (bool busy = true; busy; draw_cycle(&random, order, trial->count)) {
        /* Uneven from cycle to cycle, so that periodic noise cannot keep hitting one job. */
        const double length_s = trial->turns.slice_s * (0.75 + random_fraction(&random) / 2);

        busy = false;
        for (size_t i = 0; i < trial->count; i++) {
            const struct job_handle *handle = trial->started[order[i]];

            if (handle && !handle->running)
                continue;
            busy = true;
            if (!take_turn(trial, order[i], length_s, &used_s[order[i]], err))
                return false;
            if (trial->overall.escaped)
                return true;
        }
    }
    return true;
}

bool trial_run_sliced(struct trial *trial, struct error *err)
{
    SCOPED(mem_free) double *used_s = mem_new(trial->count, sizeof *used_s);

    if (!choose_freezer(trial, err))
        return false;
    /* On the jobs' CPU, a turn ends the moment that the agent wakes. */
    facts_pin_agent(trial->jobs[0].cpus);
    const bool ok = take_turns(trial, used_s, err);
    facts_unpin_agent();
    for (size_t i = 0; i < trial->count; i++) {
        if (trial->started[i])
            trial->started[i]->result.wall_s = used_s[i];
    }
    return ok;
}
