/* Workers that take turns when asked, and time themselves: see protocol/pace.h. */
#include "agent/job/trial.h"

#include <sys/socket.h>

#include "agent/facts.h"
#include "agent/guest/mark.h"
#include "base/clock.h"
#include "base/random.h"
#include "protocol/pace.h"

struct worker {
    struct pace_record total;
    double spent_s;
    bool lost; /* it ended early, or ran out of time */
};

static bool await_record(struct trial *trial, size_t index, struct worker *worker,
                         struct error *err)
{
    struct job_handle *handle = trial->started[index];
    const double began = clock_now(), limit_s = trial->jobs[index].timeout_s;
    struct pace_record record;
    bool ready;

    if (!handles_await(trial->handles, handle->pace_fd,
                       limit_s > 0 ? began + limit_s - worker->spent_s : NO_DEADLINE, &ready, err))
        return false;
    worker->spent_s += clock_now() - began;
    worker->lost =
        !ready || recv(handle->pace_fd, &record, sizeof record, MSG_WAITALL) != sizeof record;
    if (worker->lost)
        return ready || handle_stop(trial->handles, handle, err);
    worker->total.nanoseconds += record.nanoseconds;
    worker->total.units += record.units;
    return true;
}

static bool take_turns(struct trial *trial, struct worker *workers, struct error *err)
{
    SCOPED(mem_free) uint32_t *order = mem_new(trial->count, sizeof *order);
    struct random random = random_stream(trial->turns.seed, 0);

    for (uint32_t cycle = 0; cycle < trial->turns.count; cycle++) {
        /* Each order is followed by its reverse, which cancels drift. */
        const bool reversed = cycle % 2;

        if (!reversed)
            random_order(&random, order, trial->count);
        for (size_t i = 0; i < trial->count; i++) {
            const uint32_t index = order[reversed ? trial->count - 1 - i : i];

            if (workers[index].lost)
                continue;
            send(trial->started[index]->pace_fd, "", 1, MSG_NOSIGNAL);
            if (!await_record(trial, index, &workers[index], err))
                return false;
        }
    }
    return true;
}

static bool dismiss(struct trial *trial, size_t index, const struct worker *worker,
                    struct error *err)
{
    struct job_handle *handle = trial->started[index];

    shutdown(handle->pace_fd, SHUT_WR);
    if (!handle_wait(trial->handles, handle, trial_deadline(&trial->jobs[index]), err) ||
        !handle_stop(trial->handles, handle, err))
        return false;
    if (worker->lost && job_succeeded(&handle->result))
        return error_set(err, ERROR_FAILED, "'%s' left before its last turn",
                         trial->jobs[index].argv.items[0]);
    handle->result.wall_s = (double)worker->total.nanoseconds * 1e-9;
    handle->result.units = (double)worker->total.units;
    return true;
}

bool trial_run_paced(struct trial *trial, struct error *err)
{
    const struct start_options options = {.paced = true};
    SCOPED(mem_free) struct worker *workers = mem_new(trial->count, sizeof *workers);
    bool ok = true;

    for (size_t i = 0; ok && i < trial->count; i++)
        ok = handle_start(trial->handles, &trial->jobs[i], &options, &trial->started[i], err);
    for (size_t i = 0; ok && i < trial->count; i++)
        ok = await_record(trial, i, &workers[i], err);
    /* On the workers' CPU, which then never idles between turns. */
    facts_pin_agent(trial->jobs[0].cpus);
    guest_mark_settle();
    guest_mark_start();
    ok = ok && take_turns(trial, workers, err);
    guest_mark_end();
    facts_unpin_agent();
    for (size_t i = 0; ok && i < trial->count; i++)
        ok = dismiss(trial, i, &workers[i], err);
    return ok;
}
