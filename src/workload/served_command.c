/* Workload `command` with --server: the user's own server under the variant, and the command as its
 * client. */
#include <signal.h>

#include "base/text.h"
#include "link/jobs.h"
#include "workload/command.h"
#include "workload/placeholders.h"
#include "workload/service/service.h"
#include "workload/steps.h"

enum { READY_S = 60, CHECK_S = 10, GRACE_S = 5, CANNOT_RUN = 126, NOT_FOUND = 127 };

struct served_visit {
    struct command_visit command;
    struct workload_visit *visit;
    struct service service;
    struct service_cost before;
    bool is_end_told;
};

static bool has_own_port(const struct workload_spec *spec)
{
    return placeholder_is_in_shell_line(spec->server, "port");
}

static bool parse(const struct workload_spec *spec, const struct workload_case *a_case,
                  struct error *err)
{
    if (strmap_get(&a_case->params, "port"))
        return error_set(err, ERROR_USAGE,
                         "with --server, {port} is ktoll's own placeholder; choose another name");
    if (!spec->ready && !has_own_port(spec))
        return error_set(
            err, ERROR_USAGE,
            "ktoll cannot tell when this server is up: have it listen on {port}, or give --ready");
    return command_parse(spec, a_case, err);
}

static bool set_up(struct workload_fixture *fixture, struct error *err)
{
    const struct workload_spec *spec = fixture->spec;

    (void)err;
    if (!has_own_port(spec) && !placeholder_is_in_shell_line(spec->server, "dir")) {
        fixture->slots = 1;
        fixture->why_one_slot =
            "the server has neither {port} nor {dir}, so its copies would clash";
    }
    return true;
}

/* No two slots draw the same, so a client can never reach another variant's server. */
bool command_choose_port(struct workload_visit *visit, struct error *err)
{
    while (!visit->port || visit->port % visit->fixture->slots != visit->slot) {
        if (!service_free_port(visit->fixture->link, &visit->port, err))
            return false;
    }
    return true;
}

static bool start(struct workload_visit *visit, struct error *err)
{
    const struct workload_spec *spec = visit->fixture->spec;
    SCOPED(job_release) struct job job = {0};
    struct served_visit *state = visit->state;

    if (state)
        return true;
    visit->state = state = mem_new(1, sizeof *state);
    state->visit = visit;
    state->service = (struct service){visit->fixture, "workload's",
                                      .start_s = spec->timeout_s > 0 ? spec->timeout_s : READY_S,
                                      .stop_s = GRACE_S};
    if (!command_choose_port(visit, err))
        return false;
    steps_describe(visit, NULL, "server", spec->server, &job);
    job.timeout_s = 0;
    text_assign(&job.cpus, spec->cpus);
    return service_start(&state->service, visit, &job, err);
}

static enum readiness is_ready(void *context, struct error *err)
{
    const struct workload_visit *visit = ((const struct served_visit *)context)->visit;
    const struct workload_fixture *fixture = visit->fixture;
    SCOPED(job_release) struct job job = {0};
    SCOPED(job_result_release) struct job_result result = {0};

    if (!fixture->spec->ready) {
        error_record(err, ERROR_FAILED, "nothing listens on its port, %u", visit->port);
        return service_listens(fixture->link, visit->port) ? SERVICE_READY : SERVICE_NOT_YET;
    }
    steps_describe(visit, NULL, "ready", fixture->spec->ready, &job);
    job.timeout_s = service_patience(fixture, CHECK_S);
    if (!link_run(fixture->link, &job, 1, NULL, &result, NULL, err))
        return SERVICE_FAILED;
    if (link_require_success(fixture->link, &job, &result, err))
        return SERVICE_READY;
    error_prefix(err, "--ready");
    if (result.end != JOB_EXITED || (result.status != NOT_FOUND && result.status != CANNOT_RUN))
        return SERVICE_NOT_YET;
    err->kind = ERROR_USAGE;
    return SERVICE_FAILED;
}

static bool open_visit(struct workload_visit *visit, struct error *err)
{
    if (!start(visit, err))
        return false;
    struct served_visit *state = visit->state;
    return service_await(&state->service, is_ready, state, err) &&
           service_require_running(&state->service, err);
}

static bool describe(struct workload_visit *visit, const struct workload_case *a_case,
                     struct trial *out, struct error *err)
{
    struct served_visit *state = visit->state;

    out->is_client = true;
    if (visit->purpose == PURPOSE_IN_TURNS)
        service_share_turns(&state->service, NULL, &out->job);
    return command_describe(visit, a_case, out, err) &&
           service_read_cost(&state->service, &state->before, err);
}

static double total(struct cpu_time cpu)
{
    return cpu.user_s + cpu.sys_s;
}

static bool read_trial(struct workload_visit *visit, const struct workload_case *a_case,
                       const struct trial *trial, const struct job_result *result,
                       struct trial_outcome *out, struct error *err)
{
    static const struct metric wall = {.name = "wall", .unit = "s", .primary = true};
    struct served_visit *state = visit->state;
    SCOPED(readings_release) struct readings amounts = {0};
    struct service_cost cost = {.client = {result->usage.user_s, result->usage.sys_s}};

    state->is_end_told = !service_require_running(&state->service, err);
    if (state->is_end_told || !service_read_cost(&state->service, &cost, err))
        return false;
    cost = cost_minus(cost, state->before);
    if (total(cost.server) < total(cost.client) / 100)
        notes_add(visit->fixture->notes, NOTE_OUTSIDE_SERVER,
                  "The server did next to nothing in a trial, and the variants reach only the "
                  "server. Does the client talk to it, on {port}?");
    if (trial->is_client && visit->fixture->basis != BASIS_INSTRUCTIONS &&
        cost_client_is_saturated(&cost, result->wall_s,
                                 link_facts(visit->fixture->link)->cpu_count))
        notes_add_for_case(
            visit->fixture->notes, workload_case_index(visit, a_case), NOTE_CLIENT_SATURATED,
            "The client kept its CPU over 90%% busy, so it may have set the pace and "
            "hidden the server's cost. Compare server_user and server_sys, or decide "
            "on one with --primary.");
    readings_add(&amounts, &wall, result->wall_s);
    cost_add_cpu(&amounts, "server", cost.server, 1);
    cost_add_cpu(&amounts, "client", cost.client, 1);
    return command_read(visit, a_case, trial, result, &amounts, out, err);
}

static void explain(struct workload_visit *visit, struct error *err)
{
    const struct served_visit *state = visit->state;

    if (!state->is_end_told)
        service_explain(&state->service, err);
}

static bool close_visit(struct workload_visit *visit, struct error *err)
{
    SCOPED(mem_free) struct served_visit *state = visit->state;

    visit->state = NULL;
    return !state || service_stop(&state->service, SIGTERM, err);
}

const struct workload_ops workload_served_command = {
    .name = "command",
    .unit_of_work = "run",
    .slicing = SLICING_WITH_SERVICE,
    .budget_s = 60,
    .warmup = 1,
    .parse = parse,
    .set_up = set_up,
    .start = start,
    .open = open_visit,
    .describe = describe,
    .read = read_trial,
    .explain = explain,
    .close = close_visit,
};
