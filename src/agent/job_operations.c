#include "agent/operations.h"

#include <signal.h>
#include <stdlib.h>

#include "agent/facts.h"
#include "agent/job/trial.h"
#include "base/clock.h"
#include "base/text.h"
#include "protocol/job_wire.h"

struct jobs {
    VEC_FIELDS(struct job);
};

static void jobs_release(struct jobs *jobs)
{
    for (size_t i = 0; i < jobs->count; i++)
        job_release(&jobs->items[i]);
    free(jobs->items);
}

static bool take_jobs(const struct message *request, struct jobs *out, struct error *err)
{
    for (size_t i = 0; i < request->count; i++) {
        if (text_equal(request->items[i].name, "job") &&
            !wire_take_job(&request->items[i], VEC_ADD(out)))
            return error_set(err, ERROR_FAILED, "a job has no command");
    }
    return out->count > 0 || error_set(err, ERROR_FAILED, "no job was given");
}

static bool run_in_style(struct trial *trial, struct error *err)
{
    const enum turn_style style = trial->turns.style;

    if (style == TURNS_SLICED)
        return trial_run_sliced(trial, err);
    if (style == TURNS_PACED)
        return trial_run_paced(trial, err);
    return style == TURNS_WATCHED ? trial_run_watched(trial, err) : trial_run_whole(trial, err);
}

bool op_run(struct agent *agent, const struct message *request, struct message *reply,
            struct error *err)
{
    SCOPED(jobs_release) struct jobs jobs = {0};

    if (!take_jobs(request, &jobs, err))
        return false;
    SCOPED(mem_free) struct job_handle **started = mem_new(jobs.count, sizeof *started);
    SCOPED(mem_free) struct job_result *results = mem_new(jobs.count, sizeof *results);
    struct trial trial = {&agent->handles,          jobs.items, jobs.count,
                          wire_take_turns(request), started,    .results = results};
    census_open(&agent->census);
    const struct machine_time before = facts_machine_time();
    const double own_before_s = clock_own_cpu();
    const bool ok = run_in_style(&trial, err);
    /* It would pass for the work of a server. */
    const double watching_s =
        trial.turns.style == TURNS_WATCHED ? clock_own_cpu() - own_before_s : 0;
    const struct machine_time after = facts_machine_time();

    message_add_real(reply, "machine-busy", after.busy_s - before.busy_s - watching_s);
    message_add_real(reply, "disk-wait", after.disk_wait_s - before.disk_wait_s);
    census_close(&agent->census, reply);
    message_add_int(reply, "freezer", trial.overall.freezer);
    message_add_int(reply, "escaped", trial.overall.escaped);
    message_add_int(reply, "stalled", trial.overall.stalled);
    for (size_t i = 0; i < jobs.count; i++) {
        wire_add_result(reply, "result", started[i] ? &started[i]->result : &results[i]);
        job_result_release(&results[i]);
        if (started[i])
            handle_finish(&agent->handles, started[i]);
    }
    return ok;
}

bool op_spawn(struct agent *agent, const struct message *request, struct message *reply,
              struct error *err)
{
    SCOPED(jobs_release) struct jobs jobs = {0};
    const struct start_options options = {.name = message_text(request, "name")};
    struct job_handle *handle;

    (void)reply;
    if (!options.name || handles_find(&agent->handles, options.name))
        return error_set(err, ERROR_FAILED, "a service needs a name of its own");
    return take_jobs(request, &jobs, err) &&
           handle_start(&agent->handles, &jobs.items[0], &options, &handle, err);
}

static bool find_named(const struct agent *agent, const struct message *request,
                       struct job_handle **out, struct error *err)
{
    const char *name = message_text(request, "name");

    *out = handles_find(&agent->handles, name);
    return *out || error_set(err, ERROR_FAILED, "no service is named '%s'", name ? name : "");
}

bool op_wait(struct agent *agent, const struct message *request, struct message *reply,
             struct error *err)
{
    struct job_handle *handle;

    if (!find_named(agent, request, &handle, err) ||
        !handle_wait(&agent->handles, handle, clock_now() + message_real(request, "seconds"), err))
        return false;
    wire_add_result(reply, "result", &handle->result);
    return true;
}

bool op_freeze(struct agent *agent, const struct message *request, struct message *reply,
               struct error *err)
{
    struct job_handle *handle;

    (void)reply;
    if (!find_named(agent, request, &handle, err))
        return false;
    tree_freeze(&handle->tree, message_int(request, "frozen"));
    return true;
}

bool op_usage(struct agent *agent, const struct message *request, struct message *reply,
              struct error *err)
{
    struct job_handle *handle;

    if (!find_named(agent, request, &handle, err))
        return false;
    struct job_result so_far = {.usage = handle->board->reaped};
    tree_scan(&handle->tree);
    tree_add_usage(&handle->tree, &so_far.usage);
    wire_add_result(reply, "result", &so_far);
    return true;
}

bool op_thread_states(struct agent *agent, const struct message *request, struct message *reply,
                      struct error *err)
{
    SCOPED(strlist_release) struct strlist states = {0};
    struct job_handle *handle;

    if (!find_named(agent, request, &handle, err))
        return false;
    tree_scan(&handle->tree);
    message_add_int(reply, "threads", tree_thread_states(&handle->tree, &states));
    for (size_t i = 0; i < states.count; i++) {
        SCOPED(buf_release) struct buf state = {0};

        buf_puts(&state, states.items[i]);
        task_state_from_signs(&state, handle->board->launched.signs);
        message_add(reply, "state", buf_str(&state));
    }
    return true;
}

bool op_root(struct agent *agent, const struct message *request, struct message *reply,
             struct error *err)
{
    struct job_handle *handle;

    if (!find_named(agent, request, &handle, err))
        return false;
    message_add_int(reply, "pid", handle->tree.root);
    return true;
}

bool op_kill(struct agent *agent, const struct message *request, struct message *reply,
             struct error *err)
{
    struct job_handle *handle = handles_find(&agent->handles, message_text(request, "name"));
    bool ok = true;

    (void)reply;
    if (!handle)
        return true;
    if (handle->board->ended == 0) {
        tree_freeze(&handle->tree, false);
        kill(handle->board->launched.pid, (int)message_int(request, "signal"));
        ok = handle_wait(&agent->handles, handle, clock_now() + message_real(request, "seconds"),
                         err);
    }
    handle_finish(&agent->handles, handle);
    return ok;
}
