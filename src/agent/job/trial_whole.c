/* Jobs that have the machine to themselves. */
#include "agent/job/trial.h"

#include "agent/job/peers.h"
#include "base/clock.h"
#include "base/random.h"

double trial_deadline(const struct job *job)
{
    return job->timeout_s > 0 ? clock_now() + job->timeout_s : NO_DEADLINE;
}

bool trial_run_whole(struct trial *trial, struct error *err)
{
    return handles_run_series(trial->handles, trial->jobs, trial->count, trial->results, err);
}

/* A scan is not an instant: work that passes from one process to another can slip through one. */
static uint32_t count_runnable(struct job_handle *handle)
{
    uint32_t count = 0;

    for (int look = 0; look < 3 && count == 0; look++) {
        tree_scan(&handle->tree);
        count = tree_runnable_threads(&handle->tree);
    }
    return count;
}

bool trial_run_watched(struct trial *trial, struct error *err)
{
    const struct start_options options = {0};
    struct random random = random_stream(trial->turns.seed, 0);
    SCOPED(peers_release) struct peers peers = peers_begin();
    double waited_s = 0, overlapped_s = 0;

    if (!handle_start(trial->handles, &trial->jobs[0], &options, &trial->started[0], err))
        return false;
    struct job_handle *handle = trial->started[0];
    const double deadline = trial_deadline(&trial->jobs[0]), began = clock_now();
    tree_learn_strangers(&handle->tree, &peers.started);
    for (double last = began; handle->running && (deadline == NO_DEADLINE || last < deadline);) {
        /* Uneven, so that it cannot keep step with the job; rarer as the job goes on. */
        const double pause_s = (last - began < 1 ? 0.002 : 0.01) * (0.5 + random_fraction(&random));

        if (!handle_wait(trial->handles, handle, clock_now() + pause_s, err))
            return false;
        const double now = clock_now();
        const uint32_t runnable = count_runnable(handle);
        if (handle->board->ended == 0) {
            waited_s += runnable == 0 ? now - last : 0;
            overlapped_s += runnable > 1 ? now - last : 0;
        }
        peers_look(&peers, &handle->tree);
        last = now;
    }
    if (!handle_stop(trial->handles, handle, err))
        return false;
    handle->result.outsiders = peers.has_outsider;
    if (handle->result.wall_s > 0) {
        handle->result.waiting = waited_s / handle->result.wall_s;
        handle->result.overlapping = overlapped_s / handle->result.wall_s;
    }
    return true;
}
