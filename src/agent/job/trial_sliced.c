/* Jobs that take turns, each frozen while another runs, so that all meet the same noise. */
#include "agent/job/trial.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "agent/facts.h"
#include "agent/job/cgroup.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/random.h"

/* A job with its service. Borrows them. */
struct player {
    const struct job *job;
    struct job_handle *handle; /* NULL until its first turn */
    struct tree *service;      /* or NULL */
    double used_s;
    uint32_t turns, waits; /* the second: turns whose time was up while nothing could run */
};

/* The client never runs without its server. */
static void set_frozen(const struct player *player, bool frozen)
{
    const struct job_handle *handle = player->handle;

    if (player->service && !frozen)
        tree_signal(player->service, SIGCONT);
    if (handle && handle->running && handle->in_cgroup)
        cgroup_freeze(handle->freeze_fd, frozen);
    else if (handle && handle->board->ended == 0)
        kill(-handle->board->launched.pid, frozen ? SIGSTOP : SIGCONT);
    if (player->service && frozen)
        tree_signal(player->service, SIGSTOP);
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

/* The cheap looks come first, since they are part of the turn. A scan is not an instant, and work
 * that passes from one thread to another can slip through it, so it is repeated. */
static bool is_busy(const struct player *player)
{
    struct tree *const trees[] = {&player->handle->tree, player->service};
    const size_t count = player->service ? 2 : 1;

    for (int look = 0; look < 3; look++) {
        for (size_t i = 0; i < count; i++) {
            if (tree_is_still_busy(trees[i]))
                return true;
        }
        for (size_t i = 0; i < count; i++) {
            if (look == 1)
                tree_scan(trees[i]);
            if (tree_runnable_threads(trees[i]) > 0)
                return true;
        }
    }
    return false;
}

/* A wait would go on while the job is frozen, and so cost nothing. The turn lasts until it is over,
 * and a moment longer, in which the job gets to wake up. */
static bool sit_out_wait(struct trial *trial, struct player *player, struct error *err)
{
    const double limit = clock_now() + 2;
    bool waited = false;

    for (bool was_idle = false; player->handle->running && player->handle->board->ended == 0;) {
        const bool is_idle = !is_busy(player), is_late = clock_now() > limit;

        if (is_late || (!is_idle && !was_idle))
            break;
        waited = true;
        was_idle = is_idle;
        if (!handle_wait(trial->handles, player->handle, clock_now() + 0.0005, err))
            return false;
    }
    trial->overall.stalled = clock_now() > limit;
    player->turns++;
    player->waits += waited;
    return true;
}

static bool has_printed(const struct job *job)
{
    SCOPED(buf_release) struct buf head = {0};
    SCOPED(fd_close) int fd = open(job->output, O_RDONLY | O_CLOEXEC);

    return fd >= 0 && fd_read_some(fd, 1 << 16, &head) && strstr(buf_str(&head), job->starts_at);
}

/* Sets *began to when its clock starts. */
static bool start(struct trial *trial, struct player *player, double *began, struct error *err)
{
    const struct start_options options = {.in_cgroup = trial->overall.freezer == FREEZER_CGROUP};
    const struct job *job = player->job;
    const double deadline = trial_deadline(job);

    if (!handle_start(trial->handles, job, &options, &player->handle, err))
        return false;
    *began = player->handle->board->launched.started;
    while (job->starts_at && job->output && player->handle->running) {
        if (has_printed(job)) {
            *began = clock_now();
            break;
        }
        if (deadline != NO_DEADLINE && clock_now() > deadline)
            break;
        if (!handle_wait(trial->handles, player->handle, clock_now() + 0.0002, err))
            return false;
    }
    return true;
}

/* Leaves the job frozen or ended, and its service frozen. */
static bool take_turn(struct trial *trial, struct player *player, double length_s,
                      struct error *err)
{
    double began = clock_now();

    set_frozen(player, false);
    const bool ok = (player->handle || start(trial, player, &began, err)) &&
                    handle_wait(trial->handles, player->handle, began + length_s, err) &&
                    sit_out_wait(trial, player, err);
    set_frozen(player, true);
    const double now = clock_now();
    /* Outside the turn: catches the server's newborn, and waits until all stand still. */
    if (player->service)
        tree_freeze(player->service, true);
    if (!ok)
        return false;
    struct job_handle *handle = player->handle;
    /* It may have ended before the turn began, if it was already on its way out when frozen. */
    const double ended =
        handle->board->ended != 0 && handle->board->ended < now ? handle->board->ended : now;
    player->used_s += ended > began ? ended - began : 0;
    if (handle->running && has_escapee(handle))
        trial->overall.escaped = true;
    if (player->job->timeout_s > 0 && player->used_s > player->job->timeout_s)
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

static bool take_turns(struct trial *trial, struct player *players, struct error *err)
{
    SCOPED(mem_free) uint32_t *order = mem_new(trial->count, sizeof *order);
    struct random random = random_stream(trial->turns.seed, 0);

    random_order(&random, order, trial->count);
    for (bool busy = true; busy;) {
        const double length_s = turns_draw_cycle(&trial->turns, &random, order, trial->count);

        busy = false;
        for (size_t i = 0; i < trial->count; i++) {
            const struct job_handle *handle = players[order[i]].handle;

            if (handle && !handle->running)
                continue;
            busy = true;
            if (!take_turn(trial, &players[order[i]], length_s, err))
                return false;
            if (trial->overall.escaped || trial->overall.stalled)
                return true;
        }
    }
    return true;
}

/* Where that is allowed, the threads that it thaws cannot push it aside in the middle of a change
 * of turns. */
static void set_urgent(bool urgent)
{
    const struct sched_param priority = {.sched_priority = urgent};
    const int policy = sched_getscheduler(0);

    /* A keeper that is forked meanwhile would lose a negative nice value. */
    if (policy == (urgent ? SCHED_OTHER : SCHED_FIFO | SCHED_RESET_ON_FORK) &&
        getpriority(PRIO_PROCESS, 0) >= 0)
        sched_setscheduler(0, urgent ? SCHED_FIFO | SCHED_RESET_ON_FORK : SCHED_OTHER, &priority);
}

bool trial_run_sliced(struct trial *trial, struct error *err)
{
    SCOPED(mem_free) struct player *players = mem_new(trial->count, sizeof *players);

    for (size_t i = 0; i < trial->count; i++) {
        struct job_handle *service = handles_find(trial->handles, trial->jobs[i].service);

        players[i] = (struct player){&trial->jobs[i], .service = service ? &service->tree : NULL};
    }
    if (!choose_freezer(trial, err))
        return false;
    /* On the jobs' CPU, a turn ends the moment that the agent wakes. */
    facts_pin_agent(trial->jobs[0].cpus);
    set_urgent(true);
    const bool ok = take_turns(trial, players, err);
    set_urgent(false);
    facts_unpin_agent();
    for (size_t i = 0; i < trial->count; i++) {
        trial->started[i] = players[i].handle;
        if (players[i].turns > 0) {
            players[i].handle->result.wall_s = players[i].used_s;
            players[i].handle->result.waiting = (double)players[i].waits / players[i].turns;
        }
    }
    return ok;
}
