#include "workload/steps.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "link/jobs.h"
#include "workload/placeholders.h"
#include "workload/visit.h"

static bool is_shared(const struct workload_fixture *fixture, const struct strpair *param)
{
    for (size_t i = 0; i < fixture->case_count; i++) {
        if (!text_equal(strmap_get(&fixture->cases[i].params, param->key), param->value))
            return false;
    }
    return true;
}

void steps_placeholders(const struct workload_visit *visit, const struct workload_case *a_case,
                        struct strmap *out)
{
    const struct strmap *params = a_case ? &a_case->params : &visit->fixture->cases[0].params;

    for (size_t i = 0; i < params->count; i++) {
        if (a_case || is_shared(visit->fixture, &params->items[i]))
            strmap_set(out, params->items[i].key, params->items[i].value);
    }
    strmap_set(out, "variant", visit->variant);
    strmap_set(out, "dir", visit->dir);
    if (visit->port)
        strmap_setf(out, "port", "%u", visit->port);
}

bool steps_mention_per_visit(const struct workload_spec *spec, const char *name)
{
    return placeholder_is_in_shell_line(spec->server, name) ||
           placeholder_is_in_shell_line(spec->ready, name) ||
           placeholder_is_in_shell_line(spec->setup, name) ||
           placeholder_is_in_shell_line(spec->teardown, name);
}

bool steps_mention(const struct workload_spec *spec, const char *name)
{
    return placeholder_is_in_command(&spec->command, name) ||
           placeholder_is_in_shell_line(spec->prepare, name) ||
           placeholder_is_in_shell_line(spec->cleanup, name) ||
           placeholder_is_in_word(spec->read, name) || steps_mention_per_visit(spec, name);
}

void steps_describe(const struct workload_visit *visit, const struct workload_case *a_case,
                    const char *name, const char *line, struct job *job)
{
    const struct workload_fixture *fixture = visit->fixture;
    SCOPED(strmap_release) struct strmap values = {0};

    steps_placeholders(visit, a_case, &values);
    SCOPED(mem_free) char *expanded = placeholders_in_shell_line(line, &values);
    strlist_add_all(&job->argv, "/bin/sh", "-c", expanded, NULL);
    job->dir = text_copy(fixture->work_dir);
    job->output = text_format("%s/%s-%zu.log", fixture->dir, name, visit->slot);
    job->timeout_s = fixture->spec->timeout_s;
}

static bool run_step(const struct workload_visit *visit, const struct workload_case *a_case,
                     const char *name, const char *line, struct error *err)
{
    SCOPED(job_release) struct job job = {0};

    if (!line)
        return true;
    steps_describe(visit, a_case, name, line, &job);
    workload_apply_variant(visit, &job);
    /* After Ctrl-C nothing else could end a step that hangs. */
    if (interrupt_has_come() && job.timeout_s <= 0)
        job.timeout_s = 60;
    return link_run_step(visit->fixture->link, &job, err) || error_wrap(err, "--%s failed", name);
}

bool steps_run_own(const struct workload_visit *visit, const struct workload_case *a_case,
                   const char *name, const char *line, struct error *err)
{
    SCOPED(job_release) struct job job = {0};

    if (!line)
        return true;
    steps_describe(visit, a_case, name, line, &job);
    return link_run_step(visit->fixture->link, &job, err) ||
           error_wrap(err, "the '%s' of %s failed", name, visit->fixture->spec->ops->name);
}

bool steps_setup(struct workload_visit *visit, struct error *err)
{
    const double forever_s = 365 * 86400.0;
    struct link *link = visit->fixture->link;
    SCOPED(job_release) struct job job = {0};
    SCOPED(job_result_release) struct job_result result = {0};
    const char *name;

    if (!visit->fixture->spec->setup)
        return true;
    steps_describe(visit, NULL, "setup", visit->fixture->spec->setup, &job);
    if (workload_start_service(visit, &job, &name, err) &&
        link_wait(link, name, job.timeout_s > 0 ? job.timeout_s : forever_s, &result, err) &&
        link_require_success(link, &job, &result, err))
        return true;
    if (result.end == JOB_RUNNING && job.timeout_s > 0 && !link_is_broken(link))
        error_add_line(err, "--setup must return: start a server in the background, with '&'.");
    return error_wrap(err, "--setup failed");
}

bool steps_teardown(const struct workload_visit *visit, struct error *err)
{
    return run_step(visit, NULL, "teardown", visit->fixture->spec->teardown, err);
}

bool steps_prepare(const struct workload_visit *visit, const struct workload_case *a_case,
                   struct error *err)
{
    return run_step(visit, a_case, "prepare", visit->fixture->spec->prepare, err);
}

bool steps_cleanup(const struct workload_visit *visit, const struct workload_case *a_case,
                   struct error *err)
{
    return run_step(visit, a_case, "cleanup", visit->fixture->spec->cleanup, err);
}
